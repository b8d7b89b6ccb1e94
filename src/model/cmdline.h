/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel command line, read as the kernel of each series reads it. */
#ifndef SLABTOOL_MODEL_CMDLINE_H
#define SLABTOOL_MODEL_CMDLINE_H

#include <stddef.h>

#include "model/config.h"
#include "util/notes.h"
#include "util/strbuf.h"

/*
 * Sets config->params from the options and @text, which must outlive @config. Warns in @notes,
 * which may be NULL, about whatever this kernel would ignore.
 */
void slub_apply_cmdline(struct slub_config *config, const char *text, struct notes *notes);

/* The debug flags that the command line gives a cache called @name; *@listed if a list names it. */
unsigned slub_debug_flags(const struct slub_config *config, const char *name, bool *listed);

/* Appends the words of @text that bear on slab caches in any series, and no others. */
void slub_cmdline_filter(struct strbuf *out, const char *text);

/* "FZP", returned by value. */
struct debug_letters {
	char text[8];
};
struct debug_letters slub_debug_letters(unsigned flags);
/* slab_debug or slub_debug, whichever this kernel knows. */
const char *slub_debug_name(const struct slub_config *config);

#endif
