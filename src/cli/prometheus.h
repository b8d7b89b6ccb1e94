/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cache table as metrics for node_exporter's textfile collector. */
#ifndef SLABTOOL_CLI_PROMETHEUS_H
#define SLABTOOL_CLI_PROMETHEUS_H

#include "core/snapshot.h"
#include "source/source.h"

/* What to load for prometheus_write(). The prediction needs every cache, so do not narrow it. */
struct source_request prometheus_request(void);

/*
 * Writes metrics to standard output, and notes to standard error. @caches point into
 * snapshot->caches, each at most once; the totals and the prediction cover the whole snapshot.
 */
void prometheus_write(const struct snapshot *snapshot, const struct cache *const *caches,
		      size_t count);

#endif
