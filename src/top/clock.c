/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Time for pacing refreshes. */
#include "top/clock.h"

#include <math.h>

double clock_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

struct timespec clock_until(double deadline)
{
	double whole, fraction = modf(fmax(deadline - clock_seconds(), 0), &whole);

	return (struct timespec){ .tv_sec = (time_t)whole, .tv_nsec = (long)(fraction * 1e9) };
}

double clock_next_tick(double deadline, double delay)
{
	double now = clock_seconds();

	return deadline + delay > now ? deadline + delay : now + delay;
}
