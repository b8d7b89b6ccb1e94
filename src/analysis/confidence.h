/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How far a predicted row can be trusted, and why no further. */
#ifndef SLABTOOL_ANALYSIS_CONFIDENCE_H
#define SLABTOOL_ANALYSIS_CONFIDENCE_H

#include "analysis/evidence.h"

struct verdict {
	enum confidence confidence;
	const char *doubt; /* static text; NULL when certain */
};

/* The best that any row can be, given the two kernels and what the source records. */
struct verdict confidence_ceiling(const struct prediction *prediction,
				  const struct source_config *source, const struct target *target);
/* For one name of the source, whose request on the target is @request. */
struct verdict confidence_of_row(const struct prediction *prediction, struct verdict ceiling,
				 const struct evidence *evidence,
				 const struct cache_request *request);
/* Keeps the first doubt of the lowest level. */
void verdict_lower(struct verdict *verdict, enum confidence confidence, const char *doubt);

/* Whether both kernels choose a slab's order by the same inputs. */
bool same_order_inputs(const struct slub_config *a, const struct slub_config *b);

#endif
