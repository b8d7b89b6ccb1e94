/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loading a source that may be a recording. */
#include "cli/series.h"

#include <errno.h>

int series_load(const struct input_options *options, struct source_request request,
		const struct recording_visitor *visitor, struct snapshot **snapshot,
		struct error *err)
{
	FILE *stream;
	int rc;

	if (!recording_is_file(options->from))
		return input_load(options, request, snapshot, err);
	stream = fopen(options->from, "re");
	if (!stream)
		return error_errno(err, errno, "cannot open %s", options->from);
	rc = recording_read(stream, options->from, visitor, snapshot, err);
	fclose(stream);
	if (!rc)
		cli_show_notes(&(*snapshot)->notes);
	return rc;
}
