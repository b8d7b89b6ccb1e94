/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The top view's samples, from the source that the options name. */
#include "cli/top_feed.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/predict.h"
#include "report/detail.h"
#include "source/recording.h"
#include "top/clock.h"
#include "util/xalloc.h"

#define STDIN_LABEL "standard input"
#define SPOOL_MAX ((size_t)1 << 30)

struct source_feed {
	struct feed feed; /* first, so that a feed leads here */
	struct input_options options;
	struct snapshot *latest, *model, *inspected;

	FILE *file; /* of a recording */
	struct recording *recording;
};

static struct source_feed *source_of(struct feed *feed)
{
	return (struct source_feed *)feed;
}

/* Replaces *@slot. The old one goes first, so that two are never held at once. */
static int load(const struct source_feed *source, struct source_request request,
		struct snapshot **slot, struct error *err)
{
	snapshot_free(*slot);
	*slot = NULL;
	request.path = source->options.from;
	request.page_size = source->options.page_size;
	return source_load(&request, slot, err);
}

static int watch_next(struct feed *feed, bool in_full, struct feed_sample *sample,
		      struct error *err)
{
	struct source_feed *source = source_of(feed);
	struct source_request request = { .parts = SOURCE_MEMINFO | SOURCE_ROWS };

	if (in_full)
		request.parts |= SOURCE_LINKS | SOURCE_MACHINE;
	sample->seconds = clock_seconds();
	if (load(source, request, &source->latest, err))
		return -1;
	sample->snapshot = source->latest;
	return 0;
}

static int watch_model(struct feed *feed, const struct snapshot **snapshot, struct error *err)
{
	struct source_feed *source = source_of(feed);
	struct source_request request = { .parts = SOURCE_BASICS, .attrs = PREDICT_ATTRS };

	if (load(source, request, &source->model, err))
		return -1;
	*snapshot = source->model;
	return 0;
}

static bool is_in_dir(const struct cache *cache, const void *dir)
{
	return cache->dir && strcmp(cache->dir->name, dir) == 0;
}

static int watch_inspect(struct feed *feed, const char *dir, const struct snapshot **snapshot,
			 struct error *err)
{
	struct source_feed *source = source_of(feed);
	struct source_request request = {
		.parts = DETAIL_PARTS, .attrs = DETAIL_ATTRS, .wanted = is_in_dir, .context = dir
	};

	if (load(source, request, &source->inspected, err))
		return -1;
	*snapshot = source->inspected;
	return 0;
}

/* A still source may be a pipe, so it is read once and whole. */
static int still_next(struct feed *feed, bool in_full, struct feed_sample *sample,
		      struct error *err)
{
	struct source_feed *source = source_of(feed);
	struct source_request request = { .parts = SOURCE_CONFIG | SOURCE_MEMINFO | DETAIL_PARTS,
					  .attrs = ATTRS_ALL };

	(void)in_full;
	if (!source->model && load(source, request, &source->model, err))
		return -1;
	*sample = (struct feed_sample){ .snapshot = source->model };
	return 0;
}

/* Only the last sample of a recording has the attributes of its caches. */
static int stored_model(struct feed *feed, const struct snapshot **snapshot, struct error *err)
{
	struct source_feed *source = source_of(feed);

	if (!source->model) {
		off_t place = ftello(source->file);
		int failed;

		rewind(source->file);
		failed = recording_load_last(source->file, feed->label, &source->model, err);
		fseeko(source->file, place, SEEK_SET);
		if (failed)
			return -1;
	}
	*snapshot = source->model;
	return 0;
}

static int stored_inspect(struct feed *feed, const char *dir, const struct snapshot **snapshot,
			  struct error *err)
{
	(void)dir;
	return stored_model(feed, snapshot, err);
}

static int replay_next(struct feed *feed, bool in_full, struct feed_sample *sample,
		       struct error *err)
{
	struct source_feed *source = source_of(feed);
	int found = recording_next(source->recording, err);

	(void)in_full;
	*sample = (struct feed_sample){ .notes = recording_notes(source->recording) };
	if (found <= 0)
		return found;
	snapshot_free(source->latest);
	sample->snapshot = source->latest = recording_snapshot(source->recording, true);
	sample->seconds = (double)recording_sample(source->recording)->time_ms / 1000;
	if (recording_sample(source->recording)->boot)
		notes_add(
			&source->latest->notes, NOTE_WARNING,
			"%s: the machine was rebooted during the recording; growth is counted across that",
			feed->label);
	return 0;
}

static void replay_rewind(struct feed *feed)
{
	struct source_feed *source = source_of(feed);

	if (source->recording)
		recording_close(source->recording);
	rewind(source->file);
	source->recording = recording_open_stream(source->file, feed->label);
}

/* Turns standard input into a file in memory, which can be looked into and read again. */
static int spool_stdin(struct error *err)
{
	int fd = memfd_create("stdin", 0), errnum = 0;
	char block[16384];
	size_t total = 0;
	ssize_t length;

	if (fd < 0)
		return error_errno(err, errno, "cannot keep " STDIN_LABEL);
	while (!errnum && (length = read(STDIN_FILENO, block, sizeof(block))) != 0) {
		errno = ENOSPC;
		if (length < 0 || write(fd, block, (size_t)length) != length)
			errnum = errno;
		else if ((total += (size_t)length) > SPOOL_MAX)
			errnum = EFBIG;
	}
	if (!errnum && (lseek(fd, 0, SEEK_SET) < 0 || dup2(fd, STDIN_FILENO) < 0))
		errnum = errno;
	close(fd);
	return errnum ? error_errno(err, errnum, "cannot read " STDIN_LABEL) : 0;
}

/* Sets source->file if the source is a recording. */
static int open_recording(struct source_feed *source, struct error *err)
{
	const char *path = source->options.from;
	char start[64];
	ssize_t length;

	if (strcmp(path, "-") != 0) {
		if (recording_is_file(path) && !(source->file = fopen(path, "re")))
			return error_errno(err, errno, "cannot open %s", path);
		return 0;
	}
	source->feed.label = STDIN_LABEL;
	if (spool_stdin(err))
		return -1;
	length = pread(STDIN_FILENO, start, sizeof(start), 0);
	if (length > 0 && recording_sniff(start, (size_t)length))
		source->file = stdin;
	return 0;
}

int top_feed_open(const struct input_options *options, struct feed **feed, struct error *err)
{
	struct source_feed *source = xcalloc(1, sizeof(*source));
	const char *path = options->from;
	struct stat status;

	*feed = &source->feed;
	source->options = *options;
	if (!path ||
	    (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode))) {
		source->feed = (struct feed){ FEED_WATCH,  path ? path : "this host",
					      watch_next,  NULL,
					      watch_model, watch_inspect };
		return 0;
	}
	source->feed =
		(struct feed){ FEED_STILL, path, still_next, NULL, stored_model, stored_inspect };
	if (open_recording(source, err))
		return -1;
	if (source->file) {
		source->feed.kind = FEED_REPLAY;
		source->feed.next = replay_next;
		source->feed.rewind = replay_rewind;
		replay_rewind(*feed);
	}
	return 0;
}

void top_feed_close(struct feed *feed)
{
	struct source_feed *source = source_of(feed);

	if (source->recording)
		recording_close(source->recording);
	if (source->file && source->file != stdin)
		fclose(source->file);
	snapshot_free(source->latest);
	snapshot_free(source->model);
	snapshot_free(source->inspected);
	free(source);
}
