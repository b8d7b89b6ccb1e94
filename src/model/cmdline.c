/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel command line, read as the kernel of each series reads it. */
#include "model/cmdline.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "model/debug_param.h"
#include "model/rules.h"

#define MAX_PAGE_ORDER 10u

struct word {
	struct slice whole, name, value;
	bool has_value;
};

/* Splits off the next parameter; false at the end, which a bare "--" also is. */
static bool next_word(const char **text, struct word *word)
{
	const char *c = *text;
	bool in_quotes = false, opened;

	while (isspace((unsigned char)*c))
		c++;
	word->whole.start = c;
	for (; *c && (in_quotes || !isspace((unsigned char)*c)); c++)
		in_quotes ^= *c == '"';
	*text = word->whole.end = c;

	opened = *word->whole.start == '"';
	word->name = (struct slice){ word->whole.start + opened, c };
	word->name.end = slice_find(word->name, '=');
	word->has_value = word->name.end < c;
	word->value = (struct slice){ word->name.end + word->has_value, c };
	if (slice_length(word->value) && *word->value.start == '"') {
		word->value.start++;
		opened = true;
	}
	if (opened && c[-1] == '"') {
		struct slice *last = word->has_value ? &word->value : &word->name;

		last->end -= slice_length(*last) > 0;
	}
	return slice_length(word->whole) && (word->has_value || slice_length(word->name) != 2 ||
					     memcmp(word->name.start, "--", 2) != 0);
}

/* In a parameter's name a hyphen and an underscore are the same. */
static bool name_starts(struct slice name, const char *prefix)
{
	for (; *prefix; prefix++, name.start++)
		if (name.start == name.end || (*name.start == '-' ? '_' : *name.start) != *prefix)
			return false;
	return true;
}

static bool name_is(struct slice name, const char *wanted)
{
	return slice_length(name) == strlen(wanted) && name_starts(name, wanted);
}

static bool is_slab_word(const struct word *word)
{
	return name_starts(word->name, "slab_") || name_starts(word->name, "slub_");
}

static void ignore(const struct slub_config *config, const struct word *word, const char *why,
		   struct notes *notes)
{
	notes_add(notes, NOTE_WARNING, "Linux %u.%u ignores %.*s: %s", KVER_MAJOR(config->series),
		  KVER_MINOR(config->series), SLICE_ARGS(word->whole), why);
}

/* Decimal, hex or octal. Returns whether the whole value was a number; else *@n is its start. */
static bool parse_number(struct slice value, unsigned *n)
{
	char digits[32] = "", *end = digits;
	unsigned long long parsed = 0;

	memcpy(digits, value.start, MIN(slice_length(value), sizeof(digits) - 1));
	if (isdigit((unsigned char)digits[0]))
		parsed = strtoull(digits, &end, 0);
	*n = (unsigned)MIN(parsed, UINT_MAX);
	return end > digits && (size_t)(end - digits) == slice_length(value) && parsed <= UINT_MAX;
}

static bool read_number(const struct slub_config *config, const struct word *word, unsigned *n,
			struct notes *notes)
{
	if (parse_number(word->value, n))
		return true;
	if (!word->has_value || slub_has(config, RULE_STRICT_PARAMS)) {
		ignore(config, word, "it needs a number", notes);
		return false;
	}
	notes_add(notes, NOTE_WARNING, "%.*s: the value is not a number, and counts as %u",
		  SLICE_ARGS(word->whole), *n);
	return true;
}

static void apply_limit(struct slub_config *config, const struct word *word, struct slice tail,
			struct notes *notes)
{
	struct slub_params *params = &config->params;
	bool adjust = slub_has(config, RULE_ORDERS_ADJUST);
	unsigned n;

	if (!read_number(config, word, &n, notes))
		return;
	if (name_is(tail, "min_objects")) {
		params->min_objects = n;
		return;
	}
	if (n > MAX_PAGE_ORDER)
		notes_add(notes, NOTE_WARNING, "%.*s: the page allocator has no order above %u",
			  SLICE_ARGS(word->whole), MAX_PAGE_ORDER);
	n = MIN(n, MAX_PAGE_ORDER);
	if (name_is(tail, "min_order")) {
		params->min_order = n;
		params->max_order = adjust ? MAX(params->max_order, n) : params->max_order;
	} else {
		params->max_order = n;
		params->min_order = adjust ? MIN(params->min_order, n) : params->min_order;
	}
}

static void apply_merge(struct slub_config *config, const struct word *word, bool merge,
			struct notes *notes)
{
	static const char *const spellings[2][2] = { { "slab_nomerge", "slub_nomerge" },
						     { "slab_merge", "slub_merge" } };
	const char *spelling = spellings[merge][name_starts(word->name, "slub")];

	if (merge && !slub_has(config, RULE_MERGE_PARAM)) {
		ignore(config, word, "there only CONFIG_SLAB_MERGE_DEFAULT turns merging on",
		       notes);
		return;
	}
	if (word->has_value || !name_is(word->name, spelling))
		notes_add(notes, NOTE_WARNING,
			  "%.*s counts as plain %s: the kernel does not read the rest",
			  SLICE_ARGS(word->whole), spelling);
	config->params.merge = merge;
	config->params.merge_word = spelling;
}

static void apply_debug(struct slub_config *config, const struct word *word, bool exact,
			struct notes *notes)
{
	if (!slub_option(config, KCONFIG_SLUB_DEBUG)) {
		ignore(config, word, "the kernel lacks CONFIG_SLUB_DEBUG", notes);
		return;
	}
	if (!exact)
		notes_add(notes, NOTE_WARNING, "%.*s counts as a bare %s, which means FZPU",
			  SLICE_ARGS(word->whole), slub_debug_name(config));
	debug_param_apply(config,
			  exact ? word->value : (struct slice){ word->value.end, word->value.end },
			  notes);
}

static void apply_slab_word(struct slub_config *config, const struct word *word,
			    struct notes *notes)
{
	struct slice tail = { word->name.start + strlen("slab_"), word->name.end };
	bool is_debug = slub_has(config, RULE_STRICT_PARAMS) ? name_is(tail, "debug")
							     : name_starts(tail, "debug");
	bool is_limit = name_is(tail, "min_order") || name_is(tail, "max_order") ||
			name_is(tail, "min_objects");

	if (name_starts(tail, "nomerge") || name_starts(tail, "merge"))
		apply_merge(config, word, name_starts(tail, "merge"), notes);
	else if (name_is(tail, "strict_numa") || name_is(tail, "memcg_sysfs"))
		notes_add(notes, NOTE_INFO, "%.*s changes no group or layout",
			  SLICE_ARGS(word->whole));
	else if (!is_debug && !is_limit)
		ignore(config, word, "it has no such parameter", notes);
	else if (name_starts(word->name, "slab") && !slub_has(config, RULE_SLAB_SPELLINGS))
		ignore(config, word, "there it must be spelled slub_...", notes);
	else if (is_debug)
		apply_debug(config, word, name_is(tail, "debug"), notes);
	else
		apply_limit(config, word, tail, notes);
}

static bool list_has(struct slice list, const char *item)
{
	while (list.start < list.end) {
		struct slice one = { list.start, slice_find(list, ',') };

		if (name_is(one, item))
			return true;
		list.start = one.end + (one.end < list.end);
	}
	return false;
}

void slub_apply_cmdline(struct slub_config *config, const char *text, struct notes *notes)
{
	struct slub_params *params = &config->params;
	unsigned guard_order = 0;
	struct word word;

	*params = (struct slub_params){
		.merge = slub_option(config, KCONFIG_SLAB_MERGE_DEFAULT),
		.debug_flags = slub_option(config, KCONFIG_SLUB_DEBUG_ON) ? FLAGS_FZPU : 0,
		.max_order = slub_option(config, KCONFIG_SLUB_TINY) ? 1 : 3,
	};
	while (next_word(&text, &word)) {
		if (is_slab_word(&word))
			apply_slab_word(config, &word, notes);
		else if (name_is(word.name, "cgroup.memory"))
			params->no_kmem |= list_has(word.value, "nokmem");
		else if (name_is(word.name, "nr_cpus"))
			parse_number(word.value, &params->cpu_limit);
		else if (name_is(word.name, "debug_guardpage_minorder"))
			parse_number(word.value, &guard_order);
		else if (name_is(word.name, "hardened_usercopy"))
			notes_add(notes, NOTE_INFO,
				  "%.*s changes no group: only CONFIG_HARDENED_USERCOPY does",
				  SLICE_ARGS(word.whole));
	}
	if (guard_order && slub_option(config, KCONFIG_DEBUG_PAGEALLOC))
		params->max_order = 0;
}

void slub_cmdline_filter(struct strbuf *out, const char *text)
{
	static const char *const others[] = { "cgroup.memory", "nr_cpus",
					      "debug_guardpage_minorder", "hardened_usercopy" };
	size_t start = out->length;
	struct word word;

	while (next_word(&text, &word)) {
		bool keep = is_slab_word(&word);

		for (size_t i = 0; i < ARRAY_SIZE(others); i++)
			keep |= name_is(word.name, others[i]);
		if (!keep)
			continue;
		if (out->length > start)
			strbuf_putc(out, ' ');
		strbuf_add(out, word.whole.start, slice_length(word.whole));
	}
}
