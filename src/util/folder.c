/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Listing a folder. */
#include "util/folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/xalloc.h"

int folder_open(struct folder *folder, int fd)
{
	int own = openat(fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (own < 0)
		return -1;
	folder->stream = fdopendir(own);
	if (!folder->stream)
		xalloc_fail();
	return 0;
}

bool folder_next(struct folder *folder, struct folder_entry *entry)
{
	const struct dirent *found;
	struct stat status;

	do
		found = readdir(folder->stream);
	while (found && found->d_name[0] == '.');
	if (!found)
		return false;
	*entry = (struct folder_entry){ found->d_name, found->d_type };
	if (entry->type == DT_UNKNOWN &&
	    !fstatat(dirfd(folder->stream), entry->name, &status, AT_SYMLINK_NOFOLLOW))
		entry->type = (unsigned char)IFTODT(status.st_mode);
	return true;
}

void folder_close(struct folder *folder)
{
	closedir(folder->stream);
}
