/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Telling from its first bytes what a file is, and reading it accordingly. */
#ifndef SLABTOOL_SOURCE_SNIFF_H
#define SLABTOOL_SOURCE_SNIFF_H

#include "source/reader.h"

int sniff_read(struct reader *reader, struct stream *in);

#endif
