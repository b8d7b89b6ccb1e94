/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Many small allocations that are freed together. */
#ifndef SLABTOOL_UTIL_ARENA_H
#define SLABTOOL_UTIL_ARENA_H

#include <stdarg.h>
#include <stddef.h>

#include "util/macros.h"

/* All zero is an empty arena. */
struct arena {
	struct arena_block *blocks;
};

/* Zeroed, and aligned for 64-bit members. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
char *arena_strndup(struct arena *arena, const char *text, size_t length);
/* NULL stays NULL. */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);
void arena_free(struct arena *arena);

#endif
