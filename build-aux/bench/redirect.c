/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Preloaded into slabinfo and slabtop, which read fixed paths, to point them at a copy. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *redirect(const char *path, const char *fixed)
{
	const char *copy = getenv("BENCH_COPY");

	return copy && strcmp(path, fixed) == 0 ? copy : path;
}

int chdir(const char *path)
{
	static int (*real)(const char *);

	if (!real)
		*(void **)&real = dlsym(RTLD_NEXT, "chdir");
	return real(redirect(path, "/sys/kernel/slab"));
}

FILE *fopen(const char *filename, const char *modes)
{
	static FILE *(*real)(const char *, const char *);

	if (!real)
		*(void **)&real = dlsym(RTLD_NEXT, "fopen");
	return real(redirect(filename, "/proc/slabinfo"), modes);
}
