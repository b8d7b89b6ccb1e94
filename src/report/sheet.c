/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sentences and small tables of ready-made text, for a report with a layout of its own. */
#include "report/sheet.h"

#include "table/grid.h"
#include "util/text.h"

void sheet_say(struct sheet *sheet, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text_wrap(sheet->out, arena_vprintf(&sheet->table.arena, format, args), 0, 0);
	va_end(args);
}

const char *sheet_printf(struct sheet *sheet, const char *format, ...)
{
	const char *text;
	va_list args;

	va_start(args, format);
	text = arena_vprintf(&sheet->table.arena, format, args);
	va_end(args);
	return text;
}

const char *sheet_value(struct sheet *sheet, enum column_type type, struct value value)
{
	struct strbuf cell = { 0 };
	const char *text;

	grid_cell(&cell, &(struct column){ .type = type }, value, sheet->view->exact_bytes);
	text = arena_strdup(&sheet->table.arena, strbuf_text(&cell));
	strbuf_free(&cell);
	return text;
}

const char *sheet_size(struct sheet *sheet, double bytes)
{
	return sheet_printf(sheet, "%s%s", sheet_value(sheet, COLUMN_BYTES, value_rounded(bytes)),
			    sheet->view->exact_bytes ? " bytes" : "");
}

void sheet_start(struct sheet *sheet, const char *const headings[SHEET_COLUMNS_MAX])
{
	size_t count = 0;

	for (; count < SHEET_COLUMNS_MAX && headings[count]; count++)
		sheet->columns[count] =
			(struct column){ .name = headings[count],
					 .type = count ? COLUMN_NUMBER : COLUMN_TEXT,
					 .offset = count * sizeof(struct value) };
	sheet->column_count = count;
	sheet->table.row_count = 0;
}

void sheet_row(struct sheet *sheet, const char *const texts[SHEET_COLUMNS_MAX])
{
	struct value *cells = table_add_new(&sheet->table, sheet->column_count * sizeof(*cells));

	for (size_t i = 0; i < sheet->column_count; i++)
		cells[i] = value_text(texts[i] ? texts[i] : "");
}

void sheet_write(struct sheet *sheet)
{
	struct view view = { .count = sheet->column_count,
			     .no_headings = sheet->view->no_headings };

	if (!sheet->table.row_count)
		return;
	for (size_t i = 0; i < view.count; i++)
		view.columns[i] = &sheet->columns[i];
	fputc('\n', sheet->out);
	grid_write(&sheet->table, sheet->table.rows, sheet->table.row_count, &view, sheet->out);
}

void sheet_free(struct sheet *sheet)
{
	table_free(&sheet->table);
}
