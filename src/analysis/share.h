/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of a merged cache that some of its names account for, which no file shows. */
#ifndef SLABTOOL_ANALYSIS_SHARE_H
#define SLABTOOL_ANALYSIS_SHARE_H

#include "analysis/usage.h"

#define SHARE_LEVELS 16

/* How widely this machine uses a cache, as seen on those that serve one name. All zero to start. */
struct share_prior {
	double cpus;
	double counts[SHARE_LEVELS + 1]; /* by reach: unused, then equal steps up to every CPU */
	double in_use, spare_slabs;	 /* sums */
};

void share_prior_add(struct share_prior *prior, const struct usage *usage,
		     const struct cache_layout *layout);

/*
 * The expected usage of @part_names out of the @all_names that make up @whole, and the variance of
 * its reach. Each name's reach is drawn from the prior, given that the widest is the whole's.
 */
struct usage share_of(const struct share_prior *prior, const struct usage *whole,
		      const struct cache_layout *layout, size_t part_names, size_t all_names,
		      double *reach_variance);

#endif
