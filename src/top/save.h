/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Saving a table as CSV under a new name. */
#ifndef SLABTOOL_TOP_SAVE_H
#define SLABTOOL_TOP_SAVE_H

#include "table/table.h"
#include "util/strbuf.h"

/* Writes a file in the working directory and appends its name to @path. It never overwrites one. */
int save_table(const struct table *table, const struct view *view, struct strbuf *path,
	       struct error *err);

#endif
