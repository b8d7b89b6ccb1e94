/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that shape a report, and writing it by them. */
#include "cli/output.h"

#include <stdlib.h>

#include "util/text.h"

#define AT(member) .offset = offsetof(struct output_options, member)

const struct option_spec output_option_specs[] = {
	{ .name = "csv", AT(csv), .help = "write CSV" },
	{ .name = "json", .letter = 'J', AT(json), .help = "write JSON" },
	{ .name = "output",
	  .type = OPTION_TEXT,
	  AT(columns),
	  .argument = "LIST",
	  .help = "columns to write; +LIST adds to the default ones, and 'all' is every one" },
	{ .name = "sort",
	  .type = OPTION_TEXT,
	  AT(sort),
	  .argument = "KEY",
	  .help = "sort by a column, largest first; +KEY ascends and -KEY descends" },
	{ .name = "noheadings", AT(no_headings), .help = "leave out the headings" },
	{ .name = "bytes", .letter = 'b', AT(exact_bytes), .help = "write sizes in bytes" },
	{ .name = "list-columns",
	  .letter = 'H',
	  AT(list_columns),
	  .help = "list the columns of the report" },
	{ 0 },
};

static void list_columns(const struct table_spec *spec)
{
	static const char *const types[] = {
		[COLUMN_TEXT] = "text",	  [COLUMN_NUMBER] = "number",	[COLUMN_BYTES] = "bytes",
		[COLUMN_DELTA] = "bytes", [COLUMN_PERCENT] = "percent", [COLUMN_BOOL] = "boolean",
	};

	for (size_t i = 0; i < spec->column_count; i++) {
		const struct column *column = &spec->columns[i];
		int width = printf("%-22s %-8s", column->key, types[column->type]);

		text_wrap(stdout, column->help, (size_t)width, (size_t)width);
	}
}

int output_prepare(struct output_options *options, const struct table_spec *spec, struct error *err)
{
	if (options->list_columns) {
		list_columns(spec);
		exit(cli_finish(STATUS_OK));
	}
	if (options->csv && options->json)
		return error_set(err, ERROR_USAGE, "--csv and --json exclude each other");
	if (options->json && format_json_prepare(err))
		return -1;
	options->format = options->csv ? FORMAT_CSV : options->json ? FORMAT_JSON : FORMAT_TEXT;
	options->view.no_headings = options->no_headings;
	options->view.exact_bytes = options->exact_bytes;
	if (options->sort && sort_key_parse(spec, options->sort, &options->sort_key, err))
		return -1;
	return view_select(&options->view, spec, options->columns, options->format == FORMAT_TEXT,
			   err);
}

uint64_t output_needs(const struct output_options *options)
{
	uint64_t needs = options->sort_key.column ? options->sort_key.column->needs : 0;

	for (size_t i = 0; i < options->view.count; i++)
		needs |= options->view.columns[i]->needs;
	return needs;
}

void output_write(const struct output_options *options, struct table *table)
{
	if (options->sort_key.column)
		table_sort(table, options->sort_key);
	format_write(options->format, table, &options->view, stdout);
	cli_show_notes(&table->notes);
}
