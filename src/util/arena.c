/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Many small allocations that are freed together. */
#include "util/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/xalloc.h"

#define BLOCK_BYTES ((size_t)32 * 1024)

struct arena_block {
	struct arena_block *next;
	size_t used, size;
	_Alignas(8) char data[];
};

static struct arena_block *add_block(struct arena_block **link, size_t size)
{
	struct arena_block *block = xreallocarray(NULL, 1, sizeof(*block) + size);

	*block = (struct arena_block){ .next = *link, .size = size };
	*link = block;
	return block;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	struct arena_block *block = arena->blocks;
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
		xalloc_fail();
	bytes = (bytes + 7) & ~(size_t)7;
	/* A large request goes behind the current block, whose free space stays in use. */
	if (block && bytes > BLOCK_BYTES / 4)
		block = add_block(&block->next, bytes);
	else if (!block || bytes > block->size - block->used)
		block = add_block(&arena->blocks, MAX(bytes, BLOCK_BYTES));
	block->used += bytes;
	/* Cleared only now, so that the pages of a block's unused end are never touched. */
	return memset(block->data + block->used - bytes, 0, bytes);
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	return memcpy(arena_alloc(arena, length + 1, 1), text, length);
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
	char *text, *copy;

	if (vasprintf(&text, format, args) < 0)
		xalloc_fail();
	copy = arena_strdup(arena, text);
	free(text);
	return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = arena_vprintf(arena, format, args);
	va_end(args);
	return text;
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->next;
		free(block);
	}
}
