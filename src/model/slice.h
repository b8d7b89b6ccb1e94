/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A piece of a longer text, so that the command line is parsed in place. */
#ifndef SLABTOOL_MODEL_SLICE_H
#define SLABTOOL_MODEL_SLICE_H

#include <stdbool.h>
#include <stddef.h>

struct slice {
	const char *start, *end;
};

static inline size_t slice_length(struct slice slice)
{
	return (size_t)(slice.end - slice.start);
}

/* The first byte in @slice that is @byte, or its end. */
static inline const char *slice_find(struct slice slice, char byte)
{
	while (slice.start < slice.end && *slice.start != byte)
		slice.start++;
	return slice.start;
}

/* For "%.*s". */
#define SLICE_ARGS(slice) (int)slice_length(slice), (slice).start

#endif
