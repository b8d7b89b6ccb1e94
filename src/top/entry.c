/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One real cache as a row of the top view, and the columns of that table. */
#include "top/entry.h"

#include <string.h>

#include "report/figures.h"

#define COLUMN(which, heading, data_key, column_type, column_use, ...) \
	[which] = { .name = (heading),                                 \
		    .key = (data_key),                                 \
		    .type = COLUMN_##column_type,                      \
		    .use = SHOW_##column_use,                          \
		    .offset = offsetof(struct entry, cells[which]),    \
		    __VA_ARGS__ }

/* A function, so that a refresh need not go through every history. */
static struct value get_swing(const struct table *table, const void *row)
{
	(void)table;
	return value_number(history_swing(&((const struct entry *)row)->history));
}

static const struct column columns[TOP_COLUMN_COUNT] = {
	COLUMN(TOP_TIME, "TIME", "time", NUMBER, IN_DATA,
	       .help = "when the sample was taken, in seconds since 1970"),
	COLUMN(TOP_BYTES, "SIZE", "bytes", BYTES, ALWAYS, .help = "memory in the cache's slabs"),
	COLUMN(TOP_USE, "USE", "use_percent", PERCENT, ALWAYS,
	       .help = "share of the slots that are in use"),
	COLUMN(TOP_WASTE, "WASTE", "waste_bytes", BYTES, ALWAYS,
	       .help = "memory in free slots and at the ends of slabs"),
	COLUMN(TOP_GROWTH, "GROWTH", "growth_bytes", DELTA, ALWAYS,
	       .help = "change of size since the first sample"),
	COLUMN(TOP_RATE, "RATE/S", "rate_bytes", DELTA, ALWAYS,
	       .help = "change of size per second, since the sample before"),
	COLUMN(TOP_HISTORY, "HISTORY", "swing_bytes", BYTES, ON_REQUEST, .get = get_swing,
	       .help = "largest less smallest size in the last 60 samples; on screen, a graph"),
	COLUMN(TOP_OBJECTS, "ACTIVE", "objects", NUMBER, ALWAYS, .help = "objects in use"),
	COLUMN(TOP_TOTAL_OBJECTS, "OBJS", "total_objects", NUMBER, IN_DATA,
	       .help = "slots, in use or free"),
	COLUMN(TOP_SLOT_SIZE, "SLOT", "slab_size", NUMBER, IN_DATA,
	       .help = "bytes in a slot: an object with its padding"),
	COLUMN(TOP_SLABS, "SLABS", "slabs", NUMBER, IN_DATA, .precision = 1, .help = "slabs"),
	COLUMN(TOP_ACTIVE_SLABS, "ACTSLABS", "active_slabs", NUMBER, ON_REQUEST,
	       .help = "slabs in use; SLUB counts them all"),
	COLUMN(TOP_OBJS_PER_SLAB, "OBJ/SLAB", "objs_per_slab", NUMBER, ON_REQUEST,
	       .help = "slots in a slab"),
	COLUMN(TOP_PAGES_PER_SLAB, "PAGES", "pages_per_slab", NUMBER, ON_REQUEST,
	       .help = "pages in a slab"),
	COLUMN(TOP_ALIASES, "ALIASES", "aliases", NUMBER, ALWAYS,
	       .help = "how many names the cache serves"),
	COLUMN(TOP_CONFIDENCE, "GROUPING", "confidence", TEXT, ON_REQUEST,
	       .help = "of a predicted group: certain, likely or unknown"),
	COLUMN(TOP_CACHE, "CACHE", "cache", TEXT, IN_DATA, .help = "directory in /sys/kernel/slab"),
	COLUMN(TOP_BASIS, "BASIS", "basis", TEXT, IN_DATA, .help = "measured or predicted"),
	COLUMN(TOP_NAME, "NAME", "name", TEXT, ALWAYS, .help = "as /proc/slabinfo shows it"),
	COLUMN(TOP_NAMES, "NAMES", "names", TEXT, IN_DATA,
	       .help = "every name that the cache serves"),
};

const struct table_spec entry_table = TABLE_SPEC("caches", columns);

const struct column *entry_column(enum top_column which)
{
	return &columns[which];
}

enum top_column entry_column_index(const struct column *column)
{
	return (enum top_column)(column - columns);
}

static const char letters[TOP_COLUMN_COUNT] = {
	[TOP_OBJECTS] = 'a',	   [TOP_OBJS_PER_SLAB] = 'b',  [TOP_BYTES] = 'c',
	[TOP_SLABS] = 'l',	   [TOP_ACTIVE_SLABS] = 'v',   [TOP_NAME] = 'n',
	[TOP_TOTAL_OBJECTS] = 'o', [TOP_PAGES_PER_SLAB] = 'p', [TOP_SLOT_SIZE] = 's',
	[TOP_USE] = 'u',	   [TOP_WASTE] = 'w',	       [TOP_GROWTH] = 'g',
	[TOP_RATE] = 'r',	   [TOP_HISTORY] = 'y',	       [TOP_ALIASES] = 'x',
};

char entry_column_letter(enum top_column which)
{
	return letters[which];
}

const struct column *entry_column_for_letter(int letter)
{
	/* slabtop takes its keys in either case. */
	if (letter >= 'A' && letter <= 'Z')
		letter += 'a' - 'A';
	for (size_t i = 0; letter && i < TOP_COLUMN_COUNT; i++)
		if (letters[i] == letter)
			return &columns[i];
	return NULL;
}

bool entry_column_is_change(enum top_column which)
{
	return which == TOP_GROWTH || which == TOP_RATE || which == TOP_HISTORY;
}

void entry_set_names(struct entry *entry, struct arena *arena)
{
	struct value *cells = entry->cells;
	struct strbuf joined = { 0 };

	for (size_t i = 0; i < entry->name_count; i++)
		strbuf_join(&joined, " ", entry->names[i]);
	cells[TOP_NAME] = value_text(entry->name);
	cells[TOP_CACHE] = value_text(entry->dir);
	cells[TOP_NAMES] = value_text(arena_strdup(arena, joined.data));
	cells[TOP_ALIASES] =
		entry->name_count ? value_unsigned(entry->name_count) : value_unknown();
	cells[TOP_BASIS] = value_text(entry->predicted ? "predicted" : "measured");
	strbuf_free(&joined);
}

void entry_set_counts(struct entry *entry, const struct cache *cache, struct number page_size)
{
	struct number bytes = cache_bytes(cache, page_size), used = cache_used_bytes(cache);
	struct number objects = cache_objects(cache), slots = cache_total_objects(cache);
	struct value *cells = entry->cells;

	cells[TOP_BYTES] = value_number(bytes);
	cells[TOP_OBJECTS] = value_number(objects);
	cells[TOP_TOTAL_OBJECTS] = value_number(slots);
	cells[TOP_SLOT_SIZE] = value_number(cache_slab_size(cache));
	cells[TOP_SLABS] = value_number(cache_slabs(cache));
	cells[TOP_ACTIVE_SLABS] = value_number(cache_row_get(&cache->row, ROW_ACTIVE_SLABS));
	cells[TOP_OBJS_PER_SLAB] = value_number(cache_objs_per_slab(cache));
	cells[TOP_PAGES_PER_SLAB] = value_number(cache_pages_per_slab(cache));
	cells[TOP_USE] = value_number(figure_percent(objects, slots));
	cells[TOP_WASTE] = value_number(figure_minus(bytes, used));
}

bool entry_serves(const struct entry *entry, const char *name)
{
	for (size_t i = 0; i < entry->name_count; i++)
		if (strcmp(entry->names[i], name) == 0)
			return true;
	return strcmp(entry->name, name) == 0;
}
