/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading the tables in a text, as the kernel, a tool or a person left it. */
#include "source/paste.h"

#include <string.h>

#include "source/meminfo.h"

static int read_line(struct reader *reader, char *line)
{
	static const unsigned columns[] = { 1, 2, 3, 4, 5, 13, 14 };
	struct cache_row row = { 0 };
	struct number *total;
	char *words[16], *rest;
	size_t count = 0;
	uint64_t n;

	for (char *word = strtok_r(line, " ", &rest); word && count < 16;
	     word = strtok_r(NULL, " ", &rest))
		words[count++] = word;
	total = count == 3 ? meminfo_field(&reader->snapshot->host.memory, words[0]) : NULL;
	if (total && parse_u64(words[1], &n))
		*total = number_of(n * 1024);
	if (count < 16)
		return 0;
	for (unsigned i = 0; i < ARRAY_SIZE(columns); i++) {
		if (!parse_u64(words[columns[i]], &n))
			return 0;
		cache_row_set(&row, (enum row_field)i, n);
	}
	return reader_add_row(reader, words[0], &row);
}

int paste_read_member(struct reader *reader, struct stream *in, unsigned wanted)
{
	(void)wanted;
	return paste_read(reader, in) ? -1 : 1;
}

int paste_read(struct reader *reader, struct stream *in)
{
	struct span line;
	int more;

	while ((more = stream_line(in, &line, reader->err)) > 0)
		if (read_line(reader, line.bytes))
			return -1;
	return more;
}
