/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory totals, from the text of /proc/meminfo or from libproc2. */
#include "config.h"

#include "source/meminfo.h"

#include "util/dynlib.h"

struct number *meminfo_field(struct meminfo *memory, struct word word)
{
	const struct {
		const char *word;
		struct number *field;
	} fields[] = {
		{ "MemTotal:", &memory->total },
		{ "Slab:", &memory->slab },
		{ "SReclaimable:", &memory->reclaimable },
		{ "SUnreclaim:", &memory->unreclaimable },
		{ "Percpu:", &memory->percpu },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (word_ends(word, fields[i].word))
			return fields[i].field;
	return NULL;
}

#ifdef HAVE_LIBPROC2
#include <libproc2/meminfo.h>

static struct functions {
	__typeof__(procps_meminfo_new) *create;
	__typeof__(procps_meminfo_select) *select;
	__typeof__(procps_meminfo_unref) *unref;
} lib;

static bool load_library(void)
{
	static const struct dynlib_symbol symbols[] = {
		{ "procps_meminfo_new", offsetof(struct functions, create) },
		{ "procps_meminfo_select", offsetof(struct functions, select) },
		{ "procps_meminfo_unref", offsetof(struct functions, unref) },
	};
	static bool tried, loaded;
	struct error ignored;

	if (!tried)
		loaded =
			!dynlib_load(LIBPROC2_SONAME, symbols, ARRAY_SIZE(symbols), &lib, &ignored);
	tried = true;
	return loaded;
}

/* The library gives 0 for a line that the kernel lacks, as Percpu before 4.19. No real one is. */
static struct number bytes_of(const struct meminfo_result *item)
{
	return item->result.ul_int ? number_of(item->result.ul_int * UINT64_C(1024))
				   : NUMBER_UNKNOWN;
}

bool meminfo_from_library(struct meminfo *memory)
{
	enum meminfo_item items[] = { MEMINFO_MEM_TOTAL, MEMINFO_MEM_SLAB, MEMINFO_MEM_SLAB_RECLAIM,
				      MEMINFO_MEM_SLAB_UNRECLAIM, MEMINFO_MEM_PER_CPU };
	struct meminfo_info *info = NULL;
	const struct meminfo_stack *stack;

	if (!load_library() || lib.create(&info) < 0)
		return false;
	stack = lib.select(info, items, ARRAY_SIZE(items));
	if (stack)
		*memory = (struct meminfo){ bytes_of(&stack->head[0]), bytes_of(&stack->head[1]),
					    bytes_of(&stack->head[2]), bytes_of(&stack->head[3]),
					    bytes_of(&stack->head[4]) };
	lib.unref(&info);
	return stack;
}
#else
bool meminfo_from_library(struct meminfo *memory)
{
	(void)memory;
	return false;
}
#endif
