/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Libraries that are loaded on first use, because linking them slows every start. */
#ifndef SLABTOOL_UTIL_DYNLIB_H
#define SLABTOOL_UTIL_DYNLIB_H

#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"

#define DYNLIB_POINTER(name) __typeof__(name) *(name);
#define DYNLIB_NAME(name) #name,

/*
 * Defines @table, with a pointer for each function that the X macro @FUNCTIONS lists, and
 * table_load(), which fills it from @soname unless it has done so before.
 */
#define DYNLIB(table, soname, FUNCTIONS)                                            \
	struct table##_functions {                                                  \
		FUNCTIONS(DYNLIB_POINTER)                                           \
	};                                                                          \
	static struct table##_functions table;                                      \
	static int table##_load(struct error *err)                                  \
	{                                                                           \
		static const char *const names[] = { FUNCTIONS(DYNLIB_NAME) NULL }; \
		static bool loaded;                                                 \
                                                                                    \
		loaded = loaded || !dynlib_load(soname, names, &(table), err);      \
		return loaded ? 0 : -1;                                             \
	}

/* Loads @soname for good, and puts the address of each of @names in turn into @pointers. */
int dynlib_load(const char *soname, const char *const *names, void *pointers, struct error *err);

#endif
