/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeping foreign bytes, such as a cache's name, harmless as text. */
#include "util/text.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define WRAP_COLUMN 79

static bool is_printable(uint32_t code)
{
	return code >= 0xa0 && code <= 0x10ffff && !(code >= 0xd800 && code <= 0xdfff) &&
	       !(code >= 0x2028 && code <= 0x202e) && !(code >= 0x2066 && code <= 0x2069);
}

/* The length of the character at @text if it may be shown as it is, else 0. */
static size_t safe_length(const char *text)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	unsigned char first = (unsigned char)text[0];
	size_t length;
	uint32_t code;

	if (first < 0x80)
		return first >= ' ' && first != 0x7f && !(first == '\\' && text[1] == 'x');
	if (first < 0xc0 || first >= 0xf8)
		return 0;
	length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
	code = first & (0x7fu >> length);
	for (size_t i = 1; i < length; i++) {
		if (((unsigned char)text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | ((unsigned char)text[i] & 0x3fu);
	}
	return code >= smallest[length] && is_printable(code) ? length : 0;
}

static size_t safe_span(const char *text)
{
	size_t span = 0, length;

	while ((length = safe_length(text + span)))
		span += length;
	return span;
}

void text_escape(struct strbuf *out, const char *text)
{
	for (;;) {
		size_t span = safe_span(text);

		strbuf_add(out, text, span);
		if (!text[span])
			return;
		strbuf_printf(out, "\\x%02x", (unsigned char)text[span]);
		text += span + 1;
	}
}

const char *text_safe(struct strbuf *scratch, const char *text)
{
	if (!text[safe_span(text)])
		return text;
	strbuf_clear(scratch);
	text_escape(scratch, text);
	return strbuf_text(scratch);
}

/* The byte that an escape at @text stands for, or 0. */
static char escaped_byte(const char *text)
{
	if (text[0] != '\\' || text[1] != 'x' || !isxdigit((unsigned char)text[2]) ||
	    !isxdigit((unsigned char)text[3]))
		return 0;
	return (char)strtoul((const char[]){ text[2], text[3], '\0' }, NULL, 16);
}

void text_unescape(char *text)
{
	char *out = text;

	while (*text) {
		char byte = escaped_byte(text);

		if (byte) {
			*out++ = byte;
			text += 4;
		} else {
			*out++ = *text++;
		}
	}
	*out = '\0';
}

size_t text_width(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += ((unsigned char)*text & 0xc0) != 0x80;
	return width;
}

void text_wrap(FILE *out, const char *text, size_t column, size_t indent)
{
	struct strbuf scratch = { 0 };
	const char *word = text_safe(&scratch, text);

	for (bool first = true; *word; first = false) {
		size_t length = strcspn(word, " ");

		if (!first && column + 1 + length > WRAP_COLUMN) {
			fprintf(out, "\n%*s", (int)indent, "");
			column = indent;
		} else if (!first) {
			fputc(' ', out);
			column++;
		}
		fwrite(word, 1, length, out);
		column += length;
		word += length + (word[length] == ' ');
	}
	fputc('\n', out);
	strbuf_free(&scratch);
}

int text_compare_items(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && strcmp(text + length - tail, suffix) == 0;
}
