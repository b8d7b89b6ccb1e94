/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small macros for every folder. */
#ifndef SLABTOOL_UTIL_MACROS_H
#define SLABTOOL_UTIL_MACROS_H

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
