/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Saving a table as CSV under a new name. */
#include "top/save.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "format/format.h"

#define TRIES_MAX 1000

static int create_new(struct strbuf *path)
{
	time_t now = time(NULL);
	char stamp[32] = "";
	struct tm local;
	int fd = -1;

	if (localtime_r(&now, &local))
		strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", &local);
	for (unsigned number = 1; number <= TRIES_MAX; number++) {
		strbuf_clear(path);
		strbuf_printf(path, "slabtool-top-%s", stamp);
		if (number > 1)
			strbuf_printf(path, "-%u", number);
		strbuf_puts(path, ".csv");
		/* Private, as the kernel keeps these figures to root. */
		fd = open(path->data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		if (fd >= 0 || errno != EEXIST)
			break;
	}
	return fd;
}

/* Closes @fd. Returns 0 or an errno value. */
static int write_csv(int fd, const struct table *table, const struct view *view)
{
	FILE *out = fdopen(fd, "w");
	int errnum = errno;

	if (!out) {
		close(fd);
		return errnum;
	}
	format_csv(table, view, out);
	errnum = ferror(out) ? errno : 0;
	return fclose(out) ? errno : errnum;
}

int save_table(const struct table *table, const struct view *view, struct strbuf *path,
	       struct error *err)
{
	int fd = create_new(path), errnum;

	if (fd < 0)
		return error_errno(err, errno, "cannot create %s", path->data);
	errnum = write_csv(fd, table, view);
	if (!errnum)
		return 0;
	unlink(path->data);
	return error_errno(err, errnum, "cannot write %s", path->data);
}
