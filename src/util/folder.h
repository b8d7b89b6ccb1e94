/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Listing a folder. */
#ifndef SLABTOOL_UTIL_FOLDER_H
#define SLABTOOL_UTIL_FOLDER_H

#include <dirent.h>
#include <stdbool.h>

struct folder {
	DIR *stream;
	size_t skipped; /* entries that the kernel refused to list */
	int errnum;	/* what ended the listing early, or 0 */
};

struct folder_entry {
	const char *name;   /* valid until the next entry */
	unsigned char type; /* DT_DIR and so on, also where the file system does not give it */
};

/* @fd stays the caller's, and its position is not moved. Returns -1 with errno set on failure. */
int folder_open(struct folder *folder, int fd);
/* Leaves out hidden names. */
bool folder_next(struct folder *folder, struct folder_entry *entry);
void folder_close(struct folder *folder);

#endif
