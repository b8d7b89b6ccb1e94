/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One screen of the interactive view, as styled text. */
#ifndef SLABTOOL_TOP_FRAME_H
#define SLABTOOL_TOP_FRAME_H

#include "top/top.h"

/* Also scrolls, so that what is selected is in view. */
void frame_draw(struct strbuf *out, struct top *top, size_t width, size_t height);

#endif
