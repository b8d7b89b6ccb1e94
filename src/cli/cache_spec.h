/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A cache that does not exist yet, as --new-cache describes it. */
#ifndef SLABTOOL_CLI_CACHE_SPEC_H
#define SLABTOOL_CLI_CACHE_SPEC_H

#include "model/layout.h"
#include "util/arena.h"
#include "util/error.h"

/* "NAME,size=N[,align=N][,sheaves=N][,FLAG...]". @arena holds the name. */
int cache_spec_parse(const char *text, struct cache_request *request, struct arena *arena,
		     struct error *err);

#endif
