/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where a cache's slots go. The kernel counts every object in a per-CPU store as active, so the
 * live ones must be estimated; docs/model.md derives the two shares below.
 */
#include "analysis/usage.h"

#include <math.h>

#include "model/rules.h"

/* A store that is filled and replaced again and again is found half used. */
#define STEADY_FILL 0.5
/* One that never filled, or whose objects were freed again, holds only a few. */
#define FIRST_FILL 0.1
/* The full sheaves that a node's barn may hold. */
#define BARN_SHEAVES 10

static double clamp(double x, double low, double high)
{
	return fmin(fmax(x, low), high);
}

static bool has_cpu_slab(const struct slub_config *config, const struct cache_layout *layout)
{
	return slub_has(config, RULE_CPU_SLABS) && !(layout->flags & FLAGS_DEBUG) &&
	       !slub_option(config, KCONFIG_SLUB_TINY);
}

double layout_store(const struct slub_config *config, const struct cache_layout *layout)
{
	return has_cpu_slab(config, layout) ? layout->objs_per_slab : layout->sheaf_capacity;
}

double layout_slot_bytes(const struct slub_config *config, const struct cache_layout *layout)
{
	return ldexp(config->page_size, (int)layout->order) / layout->objs_per_slab;
}

static double spare_limit(const struct slub_config *config, const struct cache_layout *layout)
{
	return (double)layout->min_partial * config->nodes_online * layout->objs_per_slab;
}

/*
 * Splits the active objects, of which @stores and @extra lie in the CPUs' present stores and in
 * their partial slabs or spare sheaves. Objects outside those show how much the cache holds for
 * long: where there are none, its stores are there for passing objects and are nearly empty.
 */
static void split_active(struct usage *usage, double active, double extra)
{
	double stores = fmin(usage->reach * usage->store, active);
	double held = fmin(stores + extra, active), outside = active - held;
	double fill =
		FIRST_FILL + (outside < held ? outside / held : 1) * (STEADY_FILL - FIRST_FILL);

	usage->resident = stores * fill;
	usage->churn = (held - stores) * (1 - fill);
	usage->live = outside + held * fill;
}

bool usage_observe(struct usage *usage, const struct cache *cache,
		   const struct cache_layout *layout, const struct slub_config *config)
{
	struct number objects = cache_objects(cache), total = cache_total_objects(cache),
		      cpu_slabs = cache_attr(cache, ATTR_CPU_SLABS);
	double cpus = config->cpus_present, active = (double)MIN(objects.n, total.n),
	       unused = (double)total.n - active;

	double extra = 0;

	*usage = (struct usage){ .in_use = total.n > 0, .store = layout_store(config, layout) };
	if (!objects.known || !total.known)
		return false;
	usage->spare = fmin(unused, spare_limit(config, layout));
	usage->holes = unused - usage->spare;
	if (!usage->store) {
		/* Nothing shows which CPUs use it: anything from one to all is as likely. */
		usage->reach = fmin((1 + cpus) / 2, (double)total.n);
		usage->live = usage->resident = active;
		return true;
	}
	/* A CPU that uses the cache holds a whole store, all of which counts as active. */
	usage->reach = clamp(ceil(active / usage->store), usage->in_use, cpus);
	if (has_cpu_slab(config, layout) && cpu_slabs.known) {
		usage->reach = clamp((double)cpu_slabs.n, usage->in_use, usage->reach);
		extra = fmax((double)cpu_slabs.n - cpus, 0);
	} else if (!has_cpu_slab(config, layout) && unused > layout->objs_per_slab) {
		/* Objects go back to their slabs only past full spare sheaves and a full barn. */
		extra = usage->reach + BARN_SHEAVES * config->nodes_online;
	}
	split_active(usage, active, extra * usage->store);
	return true;
}

void usage_rescale(struct usage *usage, const struct slub_config *from,
		   const struct slub_config *to)
{
	double before = from->cpus_present, after = to->cpus_present;
	/* The share of the other CPUs that it has spread to; on one CPU there is no telling. */
	double spread = before > 1 ? fmax(usage->reach - usage->in_use, 0) / (before - 1)
				   : usage->in_use / 2;
	double reach = usage->in_use + spread * (after - 1);

	if (before != after && usage->reach > 0) {
		usage->churn *= reach / usage->reach;
		usage->resident = fmin(usage->live, usage->resident * reach / usage->reach);
		usage->reach = reach;
	}
	usage->spare *= (double)to->nodes_online / from->nodes_online;
}

void usage_merge(struct usage *sum, const struct usage *part, double cpus)
{
	/* Between both using the same CPUs, as at boot, and each using CPUs at random. */
	double same = fmax(sum->reach, part->reach),
	       apart = sum->reach + part->reach - sum->reach * part->reach / cpus;

	sum->reach = (same + apart) / 2;
	sum->in_use += part->in_use - sum->in_use * part->in_use;
	sum->live += part->live;
	sum->resident += part->resident;
	sum->churn += part->churn;
	sum->holes += part->holes;
	sum->spare = fmax(sum->spare, part->spare);
	sum->store = fmax(sum->store, part->store);
}

void usage_footprint(const struct usage *usage, const struct cache_layout *layout,
		     const struct slub_config *config, double bytes[CAUSE_COUNT])
{
	double slot = layout_slot_bytes(config, layout), store = layout_store(config, layout),
	       stores = usage->reach * store;
	double resident = usage->store ? fmin(usage->live, usage->resident * store / usage->store)
				       : usage->live;
	double per_cpu =
		store ? fmax(stores - resident, stores * (1 - STEADY_FILL)) + usage->churn : 0;
	double spare = usage->spare + (store ? 0 : usage->churn);

	spare = fmin(spare, usage->in_use * spare_limit(config, layout));
	/* Without CPU slabs the newest slab is a partial one: half free, or more if it is the
	 * first. */
	if (!has_cpu_slab(config, layout) && store != usage->store)
		spare = fmax(spare,
			     usage->in_use * fmax(layout->objs_per_slab - usage->live - per_cpu,
						  layout->objs_per_slab * (1 - STEADY_FILL)));
	bytes[CAUSE_BOOKKEEPING] = 0;
	bytes[CAUSE_PADDING] = usage->live * slot;
	bytes[CAUSE_PER_CPU] = per_cpu * slot;
	bytes[CAUSE_PARTIAL] = (spare + usage->holes) * slot;
}
