/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words of a recording, which its reader and its writer share. */
#include "source/recording_format.h"

#include <string.h>

#include "source/recording.h"

const struct recording_word recording_traits[] = {
	{ "rows", SNAPSHOT_HAS_ROWS },
	{ "links", SNAPSHOT_HAS_LINKS },
	{ "partial", SNAPSHOT_PARTIAL },
	{ "simulated", SNAPSHOT_SIMULATED },
	{ "slab-allocator", SNAPSHOT_SLAB_ALLOCATOR },
	{ 0 },
};

const struct recording_word recording_origins[] = {
	{ "assumed", ORIGIN_ASSUMED },
	{ "inferred", ORIGIN_INFERRED },
	{ "recorded", ORIGIN_RECORDED },
	{ 0 },
};

const struct recording_word recording_roles[] = {
	{ "plain", SAMPLE_PLAIN },
	{ "before", SAMPLE_BEFORE },
	{ "peak", SAMPLE_PEAK },
	{ 0 },
};

const struct recording_word recording_facts[] = {
	{ "page-size", offsetof(struct host, page_size) },
	{ "cpus-possible", offsetof(struct host, cpus_possible) },
	{ "cpus-present", offsetof(struct host, cpus_present) },
	{ "cpus-online", offsetof(struct host, cpus_online) },
	{ "nodes-possible", offsetof(struct host, nodes_possible) },
	{ "nodes-online", offsetof(struct host, nodes_online) },
	{ 0 },
};

const enum row_field recording_layout_fields[] = {
	ROW_SLAB_SIZE,
	ROW_OBJS_PER_SLAB,
	ROW_PAGES_PER_SLAB,
	ROW_FIELD_COUNT,
};

const enum row_field recording_count_fields[] = {
	ROW_OBJECTS, ROW_TOTAL_OBJECTS, ROW_ACTIVE_SLABS, ROW_SLABS,
	ROW_BYTES,   ROW_USED_BYTES,	ROW_FIELD_COUNT,
};

const struct recording_word *recording_word_find(const struct recording_word *table,
						 const char *word)
{
	for (; table->word; table++)
		if (strcmp(table->word, word) == 0)
			return table;
	return NULL;
}

const char *recording_word_for(const struct recording_word *table, size_t value)
{
	while (table->word && table->value != value)
		table++;
	return table->word;
}
