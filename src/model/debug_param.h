/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The value of slab_debug: blocks of letters, each with an optional list of names. */
#ifndef SLABTOOL_MODEL_DEBUG_PARAM_H
#define SLABTOOL_MODEL_DEBUG_PARAM_H

#include "model/cmdline.h"
#include "model/slice.h"

/* Applies one slab_debug=@value; an empty one stands for the bare parameter too. */
void debug_param_apply(struct slub_config *config, struct slice value, struct notes *notes);

/* Calls @visit with each name or pattern in the lists that are in force. */
void debug_param_names(const struct slub_config *config,
		       void (*visit)(struct slice name, void *context), void *context);
/* Whether that entry of a list selects the cache called @name. */
bool debug_param_matches(struct slice entry, const char *name);

#endif
