/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Any file as a source. The seeds decide which of its parsers is reached most. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_load(data, size);
	return 0;
}
