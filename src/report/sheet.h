/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sentences and small tables of ready-made text, for a report with a layout of its own. */
#ifndef SLABTOOL_REPORT_SHEET_H
#define SLABTOOL_REPORT_SHEET_H

#include "table/table.h"

#define SHEET_COLUMNS_MAX 8

/* Set @view and @out, and leave the rest zero. The texts that it makes last until sheet_free(). */
struct sheet {
	const struct view *view; /* for its headings and its sizes, not its columns */
	FILE *out;
	struct column columns[SHEET_COLUMNS_MAX];
	size_t column_count;
	struct table table;
};

/* Writes a paragraph, escaped and folded. */
void sheet_say(struct sheet *sheet, const char *format, ...) PRINTF_LIKE(2, 3);

const char *sheet_printf(struct sheet *sheet, const char *format, ...) PRINTF_LIKE(2, 3);
/* As a cell of that type would show it. Not for text, which would be escaped twice. */
const char *sheet_value(struct sheet *sheet, enum column_type type, struct value value);
/* A size for a sentence, which needs a unit even when it is exact. */
const char *sheet_size(struct sheet *sheet, double bytes);

/* Begins a table with these headings. The first column stands to the left, the others right. */
#define SHEET_START(sheet, ...) \
	sheet_start(sheet, (const char *const[SHEET_COLUMNS_MAX]){ __VA_ARGS__ })
/* The texts are borrowed. Cells that are left out stay empty. */
#define SHEET_ROW(sheet, ...) \
	sheet_row(sheet, (const char *const[SHEET_COLUMNS_MAX]){ __VA_ARGS__ })
void sheet_start(struct sheet *sheet, const char *const headings[SHEET_COLUMNS_MAX]);
void sheet_row(struct sheet *sheet, const char *const texts[SHEET_COLUMNS_MAX]);
/* Writes a blank line and the table, unless that has no rows. */
void sheet_write(struct sheet *sheet);

void sheet_free(struct sheet *sheet);

#endif
