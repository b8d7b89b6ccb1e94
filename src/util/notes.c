/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Remarks that go with a result, collected until someone shows them. */
#include "util/notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/xalloc.h"

void notes_add(struct notes *notes, enum note_level level, const char *format, ...)
{
	char text[1024];
	va_list args;

	if (!notes)
		return;
	if (notes->count == NOTES_MAX) {
		notes->dropped++;
		return;
	}
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	for (size_t i = 0; i < notes->count; i++)
		if (strcmp(notes->items[i].text, text) == 0)
			return;
	notes->items = xgrow(notes->items, notes->count, &notes->capacity, sizeof(*notes->items));
	notes->items[notes->count++] = (struct note){ level, arena_strdup(&notes->arena, text) };
}

void notes_copy(struct notes *to, const struct notes *from)
{
	for (size_t i = 0; i < from->count; i++)
		notes_add(to, from->items[i].level, "%s", from->items[i].text);
	if (to)
		to->dropped += from->dropped;
}

void notes_free(struct notes *notes)
{
	free(notes->items);
	arena_free(&notes->arena);
	*notes = (struct notes){ 0 };
}
