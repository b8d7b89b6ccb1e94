/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Who shares slabs with a cache, or why nobody does. */
#ifndef SLABTOOL_REPORT_WHY_H
#define SLABTOOL_REPORT_WHY_H

#include "analysis/predict.h"
#include "util/strbuf.h"

/* Appends the answer for @member as sentences, a line each, with no escaping or folding. */
void why_describe(struct strbuf *out, const struct prediction *prediction,
		  const struct member *member);

#endif
