/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What cmocka needs before it, in the order that it needs. */
#ifndef SLABTOOL_TESTS_UNIT_UNIT_H
#define SLABTOOL_TESTS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#endif
