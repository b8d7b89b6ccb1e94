/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An error on its way to the user. */
#include "util/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int error_set(struct error *err, enum error_kind kind, const char *format, ...)
{
	va_list args;

	err->kind = kind;
	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
	return -1;
}

int error_errno(struct error *err, int errnum, const char *format, ...)
{
	char what[sizeof(err->message) - 128];
	va_list args;

	va_start(args, format);
	vsnprintf(what, sizeof(what), format, args);
	va_end(args);
	return error_set(err, errnum == EACCES || errnum == EPERM ? ERROR_PERMISSION : ERROR_SYSTEM,
			 "%s: %s", what, strerror(errnum));
}
