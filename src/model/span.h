/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A piece of a longer text, so that the command line is parsed in place. */
#ifndef SLABTOOL_MODEL_SPAN_H
#define SLABTOOL_MODEL_SPAN_H

#include <stdbool.h>
#include <stddef.h>

struct span {
	const char *start, *end;
};

static inline size_t span_length(struct span span)
{
	return (size_t)(span.end - span.start);
}

/* The first byte in @span that is @byte, or its end. */
static inline const char *span_find(struct span span, char byte)
{
	while (span.start < span.end && *span.start != byte)
		span.start++;
	return span.start;
}

/* For "%.*s". */
#define SPAN_ARGS(span) (int)span_length(span), (span).start

#endif
