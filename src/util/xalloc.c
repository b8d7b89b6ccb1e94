/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Allocation that does not return on failure. */
#include "util/xalloc.h"

#include <stdlib.h>
#include <string.h>

static void (*failure_handler)(void);

void xalloc_on_failure(void (*handler)(void))
{
	failure_handler = handler;
}

_Noreturn void xalloc_fail(void)
{
	if (failure_handler)
		failure_handler();
	abort();
}

static void *checked(void *memory)
{
	if (!memory)
		xalloc_fail();
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count ? count : 1, size ? size : 1));
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

void *xgrow(void *array, size_t count, size_t *capacity, size_t size)
{
	if (count < *capacity)
		return array;
	*capacity = count < 8 ? 16 : 2 * count;
	return xreallocarray(array, *capacity, size);
}
