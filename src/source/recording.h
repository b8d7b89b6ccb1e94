/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading the samples of a recording, one after another. slabtool(5) gives the format. */
#ifndef SLABTOOL_SOURCE_RECORDING_H
#define SLABTOOL_SOURCE_RECORDING_H

#include <stdio.h>

#include "core/snapshot.h"
#include "util/error.h"

enum sample_role {
	SAMPLE_PLAIN,  /* taken by the clock, or at the end */
	SAMPLE_BEFORE, /* just before a run of the command */
	SAMPLE_PEAK,   /* the largest Slab of the run that the last SAMPLE_BEFORE began */
};

/* How a run of the command went. It succeeded if both @status and @signal are 0. */
struct run_result {
	uint64_t status, signal;
	uint64_t elapsed_us, user_us, system_us;
};

/* What a recording holds about a sample, beside its snapshot. */
struct sample {
	uint64_t time_ms; /* since 1970 */
	enum sample_role role;
	struct run_result run; /* for SAMPLE_PEAK */
	const char *command;   /* NULL if none was run */
	const char *boot_id;   /* NULL if unknown */
	/* Set by the reader: from 0, and one more whenever the kernel shows that it was rebooted.
	 */
	size_t boot;
};

struct recording;

/* Whether a file that starts with these bytes is a recording, of whatever version. */
bool recording_sniff(const char *start, size_t length);
/* Whether @path, which may be NULL, is a regular file that holds one. Pipes are left unread. */
bool recording_is_file(const char *path);

/* "-" is standard input. */
int recording_open(const char *path, struct recording **recording, struct error *err);
/* Borrows @stream, which may come from fmemopen(). */
struct recording *recording_open_stream(FILE *stream, const char *label);
void recording_close(struct recording *recording);

/*
 * Moves to the next finished sample: 1 if there is one, 0 at the end, -1 for a fault. A recording
 * without any sample is a fault. At the end, the last sample stays the current one.
 */
int recording_next(struct recording *recording, struct error *err);
/* The current sample; it and its strings are valid until the next move. */
const struct sample *recording_sample(const struct recording *recording);
/*
 * The current sample as a snapshot, which the caller frees. Without @with_sysfs it has no
 * directories and links, and takes a fraction of the time to make.
 */
struct snapshot *recording_snapshot(const struct recording *recording, bool with_sysfs);
/* Warnings about the file so far, such as for a sample that was cut short. */
const struct notes *recording_notes(const struct recording *recording);

/* The last finished sample of @stream, with the file's warnings among its notes. */
int recording_load_last(FILE *stream, const char *label, struct snapshot **result,
			struct error *err);

#endif
