/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Remarks that go with a result, collected until someone shows them. */
#ifndef SLABTOOL_UTIL_NOTES_H
#define SLABTOOL_UTIL_NOTES_H

#include <stddef.h>

#include "util/arena.h"

enum note_level {
	NOTE_INFO,    /* how a figure came about, or what to try next */
	NOTE_WARNING, /* the result may mislead */
};

struct note {
	enum note_level level;
	const char *text; /* raw; whoever shows it escapes it */
};

/* All zero is an empty list. */
struct notes {
	struct note *items;
	size_t count, capacity;
	size_t dropped; /* past NOTES_MAX, notes are only counted */
	struct arena arena;
};

#define NOTES_MAX 200

/* A repeated text is kept once. @notes may be NULL, which discards. */
void notes_add(struct notes *notes, enum note_level level, const char *format, ...)
	PRINTF_LIKE(3, 4);
void notes_copy(struct notes *to, const struct notes *from);
void notes_free(struct notes *notes);

#endif
