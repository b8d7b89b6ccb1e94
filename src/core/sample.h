/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When and why a recording took a snapshot. */
#ifndef SLABTOOL_CORE_SAMPLE_H
#define SLABTOOL_CORE_SAMPLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum sample_role {
	SAMPLE_PLAIN,  /* taken by the clock, or at the end */
	SAMPLE_BEFORE, /* just before a run of the command */
	SAMPLE_PEAK,   /* the largest Slab of the run that the last SAMPLE_BEFORE began */
};

/* How a run of the command went. */
struct run_result {
	uint64_t status, signal;
	uint64_t elapsed_us, user_us, system_us;
};

static inline bool run_succeeded(const struct run_result *run)
{
	return !run->status && !run->signal;
}

struct sample {
	uint64_t time_ms; /* since 1970 */
	enum sample_role role;
	struct run_result run; /* for SAMPLE_PEAK */
	const char *command;   /* NULL if none was run */
	const char *boot_id;   /* NULL if unknown */
	/*
	 * Set by the reader: from 0, and one more whenever the kernel shows that it was rebooted.
	 */
	size_t boot;
};

#endif
