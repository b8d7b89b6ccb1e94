/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Listing a folder. */
#include "util/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/xalloc.h"

#define MAX_SKIPPED 64

int folder_open(struct folder *folder, int fd)
{
	int own = openat(fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (own < 0)
		return -1;
	*folder = (struct folder){ .stream = fdopendir(own) };
	if (!folder->stream)
		xalloc_fail();
	return 0;
}

static bool fails_at(DIR *stream, long position, long bad)
{
	seekdir(stream, position);
	errno = 0;
	return !readdir(stream) && errno && lseek(dirfd(stream), 0, SEEK_CUR) == bad;
}

/*
 * sysfs lets a link have a slash in its name, and then fails with EIO whenever a listing gets to
 * it. Positions there are hashes, and one between two entries may lead to either, so this finds
 * the first that leads onward.
 */
static void step_over(DIR *stream)
{
	long bad = (long)lseek(dirfd(stream), 0, SEEK_CUR), low = bad, high = INT_MAX;

	while (low >= 0 && high - low > 1) {
		long middle = low + (high - low) / 2;

		if (fails_at(stream, middle, bad))
			low = middle;
		else
			high = middle;
	}
	seekdir(stream, high);
}

static const struct dirent *read_entry(struct folder *folder)
{
	for (;;) {
		const struct dirent *found;

		errno = 0;
		found = readdir(folder->stream);
		if (found || errno != EIO || folder->skipped == MAX_SKIPPED) {
			folder->errnum = found ? 0 : errno;
			return found;
		}
		folder->skipped++;
		step_over(folder->stream);
	}
}

bool folder_next(struct folder *folder, struct folder_entry *entry)
{
	const struct dirent *found;
	struct stat status;

	do
		found = read_entry(folder);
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
