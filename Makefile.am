# SPDX-License-Identifier: GPL-2.0-or-later
AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/src -I$(builddir)/src \
	$(JSON_CFLAGS) $(NCURSES_CFLAGS) $(ARCHIVE_CFLAGS) $(PROC2_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 $(WARN_CFLAGS)

# Everything but cli/ goes into one archive, which the program and the unit tests link.
noinst_LIBRARIES = libslabtool.a
libslabtool_a_SOURCES =
bin_PROGRAMS = slabtool
slabtool_SOURCES =
slabtool_LDADD = libslabtool.a $(JSON_LIBS) $(NCURSES_LIBS)

dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = README.md docs fixtures
unit_tests =
cli_tests =

include build-aux/parts/lead.am
include build-aux/parts/catalogue.am
include build-aux/parts/source.am
include build-aux/parts/slabinfo.am
include build-aux/parts/compare.am
include build-aux/parts/top.am
include build-aux/parts/alloc.am
include build-aux/parts/vm.am
include build-aux/parts/ship.am

# Unit tests need no variables of their own: tests/unit/test_x is built from tests/unit/test_x.c.
LDADD = $(slabtool_LDADD) $(CMOCKA_LIBS)
if HAVE_CMOCKA
check_PROGRAMS = $(unit_tests)
endif
TESTS = $(check_PROGRAMS) $(cli_tests)
EXTRA_DIST += $(cli_tests)
TEST_EXTENSIONS = .py
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/autotools/tap-driver.sh
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = $(PYTHON) -B
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP SLABTOOL='$(abs_builddir)/slabtool' \
	SLABTOOL_SRCDIR='$(abs_srcdir)';
