/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel config options that bear on slab caches. */
#include "util/kconfig.h"

#include <string.h>

#include "util/text.h"

_Static_assert(KCONFIG_COUNT <= 64, "struct kconfig has one bit an option");

static const char *const names[] = {
#define X(name) #name,
	KCONFIG_OPTIONS(X)
#undef X
};

const char *kconfig_name(enum kconfig_option option)
{
	return names[option];
}

bool kconfig_find(const char *name, enum kconfig_option *option)
{
	if (text_starts_with(name, "CONFIG_"))
		name += strlen("CONFIG_");
	for (unsigned i = 0; i < KCONFIG_COUNT; i++) {
		if (strcmp(names[i], name) == 0) {
			*option = (enum kconfig_option)i;
			return true;
		}
	}
	return false;
}

void kconfig_set(struct kconfig *config, enum kconfig_option option, bool enabled)
{
	uint64_t bit = UINT64_C(1) << option;

	config->known |= bit;
	config->enabled = enabled ? config->enabled | bit : config->enabled & ~bit;
}
