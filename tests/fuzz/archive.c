/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The members of an archive, packed here so that no mutation is lost to a bad header. */
#include <string.h>
#include <sys/stat.h>

#include "fuzz.h"
#include "util/strbuf.h"

/* In cpio's portable format, whose header is eleven octal numbers. */
static void add_member(struct strbuf *out, unsigned type, const char *path, size_t path_length,
		       const char *content, size_t length)
{
	strbuf_printf(out, "070707%06o%06o%06o%06o%06o%06o%06o%011o%06zo%011zo", 0u, 0u,
		      type | 0644u, 0u, 0u, 1u, 0u, 0u, path_length + 1, length);
	strbuf_add(out, path, path_length);
	strbuf_putc(out, '\0');
	strbuf_add(out, content, length);
}

/* Each member is a type letter, a path, "=" and the content, and ends with "~". */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *)data, *end = text + size, *stop;
	struct strbuf archive = { 0 };

	for (; text < end && (stop = memchr(text, '~', (size_t)(end - text))); text = stop + 1) {
		const char *equals = memchr(text, '=', (size_t)(stop - text));
		unsigned type = *text == 'l' ? S_IFLNK : *text == 'd' ? S_IFDIR : S_IFREG;

		if (equals && equals > text)
			add_member(&archive, type, text + 1, (size_t)(equals - text - 1),
				   equals + 1, (size_t)(stop - equals - 1));
	}
	add_member(&archive, 0, "TRAILER!!!", strlen("TRAILER!!!"), "", 0);
	fuzz_load(archive.data, archive.length);
	strbuf_free(&archive);
	return 0;
}
