/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Allocation that does not return on failure. */
#ifndef SLABTOOL_UTIL_XALLOC_H
#define SLABTOOL_UTIL_XALLOC_H

#include <stddef.h>

/* @handler reports the failure and ends the process; without one, abort() does. */
void xalloc_on_failure(void (*handler)(void));
/* For a library that ran out of memory. */
_Noreturn void xalloc_fail(void);

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));

/* Returns @array with room for element number @count, doubling *@capacity when needed. */
void *xgrow(void *array, size_t count, size_t *capacity, size_t size)
	__attribute__((returns_nonnull));

#endif
