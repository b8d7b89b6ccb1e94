/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words of a recording, which its reader and its writer share. */
#ifndef SLABTOOL_SOURCE_RECORDING_FORMAT_H
#define SLABTOOL_SOURCE_RECORDING_FORMAT_H

#include <stddef.h>

#include "core/snapshot.h"

#define RECORDING_MAGIC "slabtool-recording "
#define RECORDING_VERSION "1"
#define RECORDING_HEADER RECORDING_MAGIC RECORDING_VERSION "\n"

struct recording_word {
	const char *word; /* NULL ends a table */
	size_t value;
};

/* The values are enum snapshot_trait, enum origin, enum sample_role and offsets in struct host. */
extern const struct recording_word recording_traits[], recording_origins[], recording_roles[],
	recording_facts[];

/* NULL if @table lacks it. */
const struct recording_word *recording_word_find(const struct recording_word *table,
						 const char *word);
const char *recording_word_for(const struct recording_word *table, size_t value);

/* The fields of a "cache" line and of a "count" line, in order, ending with ROW_FIELD_COUNT. */
extern const enum row_field recording_layout_fields[], recording_count_fields[];

#endif
