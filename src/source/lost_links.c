/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Copies of /sys/kernel/slab whose links were dropped, or replaced by what they point to. */
#include "source/lost_links.h"

#include <inttypes.h>
#include <stdio.h>

/* Some rows lack a directory on any host; more than one in this many means damage. */
#define USUAL_UNJOINED 10

struct fingerprint {
	char text[64];
};

static bool links_are_lost(const struct reader *reader)
{
	const struct snapshot *snap = reader->snapshot;
	size_t rows = reader->builder.row_count, unjoined = 0;

	if (!reader_has(reader, SNAPSHOT_HAS_LINKS) || reader_has(reader, SNAPSHOT_LIVE) ||
	    reader->builder.link_count)
		return false;
	for (size_t i = 0; i < rows; i++)
		unjoined += !snap->caches[i].dir;
	return snapshot_has_merging(snap) || unjoined * USUAL_UNJOINED > rows;
}

static struct fingerprint fingerprint_of(const struct cache *cache)
{
	struct fingerprint print;

	snprintf(print.text, sizeof(print.text), "%" PRIu64 " %" PRIu64 " %" PRIu64,
		 cache_slab_size(cache).n, cache_objects(cache).n, cache_slabs(cache).n);
	return print;
}

/* A link that became a copy has aliases, or the very counts of a directory with an id. */
static size_t drop_copies(struct snapshot *snap)
{
	size_t kept = 0, count = snap->cache_count;
	struct strmap ids = { 0 };
	struct arena keys = { 0 };
	bool any = false;

	for (size_t i = 0; i < count; i++) {
		const struct cache *cache = &snap->caches[i];

		if (cache_is_mergeable(cache))
			strmap_put(&ids, arena_strdup(&keys, fingerprint_of(cache).text), snap);
		else
			any |= cache_attr(cache, ATTR_ALIASES).n > 0;
	}
	for (size_t i = 0; any && ids.count && i < count; i++) {
		const struct cache *cache = &snap->caches[i];

		if (cache_is_mergeable(cache) ||
		    !(cache_attr(cache, ATTR_ALIASES).n ||
		      (cache_objects(cache).n && strmap_get(&ids, fingerprint_of(cache).text))))
			snap->caches[kept++] = *cache;
		snap->cache_count = kept;
	}
	strmap_free(&ids);
	arena_free(&keys);
	return count - snap->cache_count;
}

void lost_links_repair(struct reader *reader)
{
	struct snapshot *snap = reader->snapshot;
	size_t copies;

	if (!links_are_lost(reader))
		return;
	snap->traits &= ~(unsigned)SNAPSHOT_HAS_LINKS;
	reader_note(
		reader, NOTE_WARNING,
		"the copy of /sys/kernel/slab has lost its links, so aliases are unknown; tar and cp -a keep them");
	if (reader->builder.row_count) {
		snap->cache_count = reader->builder.row_count;
		return;
	}
	copies = drop_copies(snap);
	if (copies)
		reader_note(
			reader, NOTE_WARNING,
			"%zu directories are copies of merged caches and are left out; others may be too",
			copies);
}
