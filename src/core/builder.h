/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Putting a snapshot together from rows, directories and links, in any order. */
#ifndef SLABTOOL_CORE_BUILDER_H
#define SLABTOOL_CORE_BUILDER_H

#include "core/snapshot.h"

struct builder {
	/* The reader fills its host, traits and notes directly, with strings from its arena. */
	struct snapshot *snapshot;
	size_t cache_capacity;
	struct strmap dir_by_name;
	struct builder_dir **dirs;
	size_t dir_count, dir_capacity;
	struct builder_link *links;
	size_t link_count, link_capacity;
	bool joined;
	size_t row_count; /* once joined: this many caches, the first, came from rows */
};

/* Every function copies the strings that it is given. */
void builder_init(struct builder *builder, const char *label);
void builder_add_row(struct builder *builder, const char *name, const struct cache_row *row);
/* Gives the last row this directory, whatever its name. False if another row has it. */
bool builder_bind_row(struct builder *builder, struct cache_dir *dir);
void builder_drop_rows(struct builder *builder);
bool builder_has_dir(const struct builder *builder, const char *name);
/* Finds or adds a directory. It stays where it is for the snapshot's life. */
struct cache_dir *builder_dir(struct builder *builder, const char *name);
void builder_set_attr(struct cache_dir *dir, enum attr attr, uint64_t value);
void builder_add_text(struct builder *builder, struct cache_dir *dir, const char *file,
		      const char *text);
/* @target is a directory's name. One that never gets added makes the link a dangling one. */
void builder_add_link(struct builder *builder, const char *name, const char *target);

/*
 * Fills the snapshot's caches early. After it, attributes and texts may be added, caches dropped.
 */
void builder_join(struct builder *builder);
/* Joins the parts and hands over the snapshot. Exactly one of these two ends a builder. */
struct snapshot *builder_finish(struct builder *builder);
void builder_discard(struct builder *builder);

#endif
