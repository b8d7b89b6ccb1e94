/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loading a source that may be a recording. */
#ifndef SLABTOOL_CLI_SERIES_H
#define SLABTOOL_CLI_SERIES_H

#include "cli/input.h"
#include "source/recording.h"

/* As input_load(), but shows each sample of a recording to @visitor, which may be NULL. */
int series_load(const struct input_options *options, struct source_request request,
		const struct recording_visitor *visitor, struct snapshot **snapshot,
		struct error *err);

#endif
