/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of a merged cache that some of its names account for, which no file shows. */
#include "analysis/share.h"

#include <math.h>

static unsigned level_count(const struct share_prior *prior)
{
	return (unsigned)fmin(prior->cpus, SHARE_LEVELS);
}

static unsigned level_of(const struct share_prior *prior, double reach)
{
	return (unsigned)fmin(ceil(reach * level_count(prior) / prior->cpus), level_count(prior));
}

void share_prior_add(struct share_prior *prior, const struct usage *usage,
		     const struct cache_layout *layout)
{
	prior->counts[level_of(prior, usage->reach)]++;
	prior->in_use += usage->in_use;
	prior->spare_slabs += usage->spare / layout->objs_per_slab;
}

/*
 * With F the prior's distribution and c the whole's level, the widest of j names out of k is at
 * most x < c with probability F(x)^j (F(c)^(k-j) - F(c-1)^(k-j)) / (F(c)^k - F(c-1)^k).
 * F is scaled so that F(c) = 1, which keeps large powers from vanishing.
 */
static void widest_of_part(const struct share_prior *prior, unsigned top, double j, double k,
			   double at_most[])
{
	double sum = 0, below;

	/* One made-up cache, spread over the levels, keeps each of them possible. */
	for (unsigned x = 0; x <= top; x++)
		at_most[x] = sum += prior->counts[x] + 1.0 / (level_count(prior) + 1);
	below = at_most[top - 1] / sum;
	for (unsigned x = 0; x < top; x++)
		at_most[x] =
			pow(at_most[x] / sum, j) * (1 - pow(below, k - j)) / (1 - pow(below, k));
	at_most[top] = 1;
}

struct usage share_of(const struct share_prior *prior, const struct usage *whole,
		      const struct cache_layout *layout, size_t part_names, size_t all_names,
		      double *reach_variance)
{
	double j = (double)part_names, k = (double)all_names, at_most[SHARE_LEVELS + 1],
	       squares = 0, usual_spare;
	unsigned top = level_of(prior, whole->reach);
	struct usage part = *whole;

	*reach_variance = 0;
	if (part_names >= all_names || !top)
		return part;
	widest_of_part(prior, top, j, k, at_most);
	part.in_use = 1 - at_most[0];
	part.reach = 0;
	for (unsigned x = 1; x <= top; x++) {
		double reach = fmax(whole->reach * x / top, 1),
		       chance = at_most[x] - at_most[x - 1];

		part.reach += chance * reach;
		squares += chance * reach * reach;
	}
	*reach_variance = fmax(squares - part.reach * part.reach, 0);
	part.live *= j / k;
	part.resident *= j / k;
	part.churn *= j / k;
	part.holes *= j / k;
	/* One name accounts for the whole's spare slabs; another in use has what a cache usually
	 * has. */
	usual_spare =
		prior->in_use > 0 ? prior->spare_slabs / prior->in_use * layout->objs_per_slab : 0;
	part.spare = whole->spare * j / k +
		     fmax(part.in_use - j / k, 0) *
			     fmin(usual_spare, fmax(whole->spare, layout->objs_per_slab / 2.0));
	return part;
}
