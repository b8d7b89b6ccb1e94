/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Time for pacing refreshes. */
#ifndef SLABTOOL_TOP_CLOCK_H
#define SLABTOOL_TOP_CLOCK_H

#include <time.h>

/* Seconds on a clock that never jumps. */
double clock_seconds(void);
/* From now until @deadline on that clock; zero if it has passed. */
struct timespec clock_until(double deadline);
/* The tick after @deadline. It keeps the beat, but missed ticks are not made up for. */
double clock_next_tick(double deadline, double delay);

#endif
