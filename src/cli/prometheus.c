/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cache table as metrics for node_exporter's textfile collector. */
#include "cli/prometheus.h"

#include "cli/command.h"
#include "format/prometheus.h"
#include "report/metrics.h"

struct source_request prometheus_request(void)
{
	return (struct source_request){ .parts = SOURCE_BASICS, .attrs = PREDICT_ATTRS };
}

static void write_and_free(struct table *table)
{
	format_prometheus(table, stdout);
	table_free(table);
}

static void write_overhead(const struct snapshot *snapshot)
{
	struct cost cost = { 0 };
	struct table table;
	struct error err;

	if (cost_predict(&cost, snapshot, NULL, &err)) {
		cli_say("note: the predicted overhead is left out: %s", err.message);
	} else {
		metrics_of_overhead(&table, &cost);
		write_and_free(&table);
		cli_show_notes(&cost.prediction.notes);
	}
	cost_free(&cost);
}

void prometheus_write(const struct snapshot *snapshot, const struct cache *const *caches,
		      size_t count)
{
	struct table host, selected, aliases;

	metrics_of_host(&host, snapshot);
	write_and_free(&host);
	write_overhead(snapshot);
	metrics_of_caches(&selected, snapshot, caches, count);
	metrics_of_aliases(&aliases, &selected);
	write_and_free(&selected);
	write_and_free(&aliases);
}
