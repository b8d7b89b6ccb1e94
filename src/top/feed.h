/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the top view gets its samples. */
#ifndef SLABTOOL_TOP_FEED_H
#define SLABTOOL_TOP_FEED_H

#include "core/snapshot.h"
#include "util/error.h"

enum feed_kind {
	FEED_WATCH,  /* the live host or a folder: read again for each sample */
	FEED_STILL,  /* a single sample */
	FEED_REPLAY, /* a recording */
};

struct feed_sample {
	const struct snapshot *snapshot; /* NULL past the last sample */
	double seconds;			 /* on a clock of the feed's choice */
	const struct notes *notes;	 /* about the feed as a whole; may be NULL */
};

/* The feed owns the snapshots that it gives. */
struct feed {
	enum feed_kind kind;
	const char *label;
	/*
	 * A watched source leaves out all but the counts unless @in_full. Valid until the next
	 * call.
	 */
	int (*next)(struct feed *feed, bool in_full, struct feed_sample *sample, struct error *err);
	/* Goes back to before the first sample of a replay. */
	void (*rewind)(struct feed *feed);
	/* What a prediction needs. Valid as long as the feed; ask once. */
	int (*model)(struct feed *feed, const struct snapshot **snapshot, struct error *err);
	/* All that is known of the cache in sysfs directory @dir. Valid until any next call. */
	int (*inspect)(struct feed *feed, const char *dir, const struct snapshot **snapshot,
		       struct error *err);
};

#endif
