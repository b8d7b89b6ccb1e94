/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The top view's samples, from the source that the options name. */
#ifndef SLABTOOL_CLI_TOP_FEED_H
#define SLABTOOL_CLI_TOP_FEED_H

#include "cli/input.h"
#include "top/feed.h"

/* The caller ends *@feed with top_feed_close(), even after a failure. */
int top_feed_open(const struct input_options *options, struct feed **feed, struct error *err);
void top_feed_close(struct feed *feed);

#endif
