/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Libraries that are loaded on first use, because linking them slows every start. */
#include "util/dynlib.h"

#include <dlfcn.h>
#include <string.h>

int dynlib_load(const char *soname, const struct dynlib_symbol *symbols, size_t count, void *table,
		struct error *err)
{
	void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);

	if (!library)
		return error_set(err, ERROR_SYSTEM, "cannot load %s", dlerror());
	for (size_t i = 0; i < count; i++) {
		void *address = dlsym(library, symbols[i].name);

		if (!address)
			return error_set(err, ERROR_SYSTEM, "%s lacks %s", soname, symbols[i].name);
		memcpy((char *)table + symbols[i].offset, &address, sizeof(address));
	}
	return 0;
}
