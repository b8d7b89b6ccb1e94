/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the fuzz targets share. */
#ifndef SLABTOOL_TESTS_FUZZ_FUZZ_H
#define SLABTOOL_TESTS_FUZZ_FUZZ_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Loads the bytes as a source. If that works, its snapshot must load too, and save as the same. */
void fuzz_load(const void *data, size_t size);

#endif
