/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of a batch as plain text. */
#include "top/plain.h"

#include "table/grid.h"
#include "top/entry.h"
#include "util/text.h"

static size_t column_width(const struct table *table, const struct column *column, bool exact_bytes,
			   struct strbuf *cell)
{
	size_t width = entry_column_width(entry_column_index(column));
	bool is_size = column->type == COLUMN_BYTES || column->type == COLUMN_DELTA;
	uint64_t largest = 0;

	if ((is_size && !exact_bytes) || column->type == COLUMN_PERCENT)
		return width;
	for (size_t i = 0; i < table->row_count; i++) {
		struct value value = table_cell(table, table->rows[i], column);

		if (value.kind == VALUE_UNSIGNED && value.u <= largest)
			continue;
		largest = value.kind == VALUE_UNSIGNED ? value.u : largest;
		strbuf_clear(cell);
		grid_cell(cell, column, value, exact_bytes);
		width = MAX(width, text_width(cell->data));
	}
	return width;
}

void plain_write(const struct table *table, const struct view *view, FILE *out)
{
	struct strbuf cell = { 0 }, line = { 0 };
	size_t widths[VIEW_COLUMNS_MAX] = { 0 };

	/* Text at the end of a line needs no padding. */
	for (size_t i = 0; i < view->count; i++)
		if (i + 1 < view->count || view->columns[i]->type != COLUMN_TEXT)
			widths[i] = column_width(table, view->columns[i], view->exact_bytes, &cell);
	/* Line 0 has the headings. */
	for (size_t number = view->no_headings; number <= table->row_count; number++) {
		strbuf_clear(&line);
		for (size_t i = 0; i < view->count; i++) {
			const struct column *column = view->columns[i];

			strbuf_clear(&cell);
			if (number)
				grid_cell(&cell, column,
					  table_cell(table, table->rows[number - 1], column),
					  view->exact_bytes);
			styled_align(&line, number ? strbuf_text(&cell) : column->name, widths[i],
				     column->type == COLUMN_TEXT);
			strbuf_puts(&line, i + 1 < view->count ? "  " : "\n");
		}
		fputs(strbuf_text(&line), out);
	}
	strbuf_free(&cell);
	strbuf_free(&line);
}
