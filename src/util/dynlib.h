/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Libraries that are loaded on first use, because linking them slows every start. */
#ifndef SLABTOOL_UTIL_DYNLIB_H
#define SLABTOOL_UTIL_DYNLIB_H

#include <stddef.h>

#include "util/error.h"

struct dynlib_symbol {
	const char *name;
	size_t offset; /* of its function pointer in the caller's table */
};

/* Loads @soname for good and fills the function pointers in @table. */
int dynlib_load(const char *soname, const struct dynlib_symbol *symbols, size_t count, void *table,
		struct error *err);

#endif
