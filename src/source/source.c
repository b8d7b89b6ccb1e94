/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading a snapshot from the live host, a folder, an archive or a text file. */
#include "source/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "source/bundle.h"
#include "source/config_file.h"
#include "source/decode.h"
#include "source/page_size.h"
#include "source/paste.h"
#include "source/tree.h"

static int read_text(struct stream *text, void *context, struct error *err)
{
	(void)err;
	return paste_read(context, text);
}

static int read_packed(struct reader *reader, struct stream *in)
{
	struct unpacker *unpacker;
	struct entry entry;
	int result;

	if (unpack_open(in, &unpacker, reader->err))
		return -1;
	result = unpack_next(unpacker, &entry, reader->err);
	if (result > 0 && entry.bare) {
		struct stream content = unpack_content(unpacker, in->name);

		result = decode_text(&content, read_text, reader, reader->err);
		stream_free(&content);
	} else if (result > 0) {
		result = bundle_read(reader, unpacker, &entry);
	}
	unpack_close(unpacker);
	return result;
}

static int read_stream(struct reader *reader, struct stream *in)
{
	int packed = unpack_detect(in, reader->err);

	if (packed < 0)
		return -1;
	return packed ? read_packed(reader, in) : decode_text(in, read_text, reader, reader->err);
}

static bool is_stdin(const char *path)
{
	return strcmp(path, "-") == 0;
}

static const char *label_of(const char *path)
{
	if (!path)
		return "this host";
	return is_stdin(path) ? "standard input" : path;
}

/* Always a descriptor of our own, to be closed. */
static int open_path(const char *path, struct error *err)
{
	int fd = is_stdin(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
				: open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? error_errno(err, errno, "cannot open %s", label_of(path)) : fd;
}

static int read_path(struct reader *reader, const char *path)
{
	int fd = open_path(path, reader->err), result;
	struct stat status;

	if (fd < 0)
		return -1;
	if (!fstat(fd, &status) && S_ISDIR(status.st_mode)) {
		result = tree_read_copy(reader, fd);
	} else {
		struct stream in = stream_of_fd(reader->snapshot->label, fd);

		result = read_stream(reader, &in);
		stream_free(&in);
	}
	close(fd);
	return result;
}

static int finish(struct reader *reader)
{
	struct snapshot *snap = reader->snapshot;

	builder_join(&reader->builder);
	if (!snap->cache_count && !snap->host.memory.slab.known && reader->request.path)
		return reader_error(
			reader,
			"holds no slab caches: there is no proc/slabinfo or sys/kernel/slab in it");
	reader_report_skipped(reader);
	page_size_settle(reader);
	return 0;
}

int source_load(const struct source_request *request, struct snapshot **result, struct error *err)
{
	struct reader reader = { .request = *request, .err = err };

	builder_init(&reader.builder, label_of(request->path));
	reader.snapshot = reader.builder.snapshot;
	if ((request->path ? read_path(&reader, request->path) : tree_read_live(&reader)) ||
	    finish(&reader)) {
		builder_discard(&reader.builder);
		return -1;
	}
	*result = builder_finish(&reader.builder);
	return 0;
}

int source_load_config(const char *path, struct kconfig *config, unsigned *series,
		       uint64_t *page_size, struct error *err)
{
	int fd = open_path(path, err), result;
	struct stream in = stream_of_fd(label_of(path), fd);
	struct config_file file;

	if (fd < 0)
		return -1;
	result = config_read(&in, &file, err);
	stream_free(&in);
	close(fd);
	if (result)
		return -1;
	if (!file.options.known)
		return error_set(err, ERROR_INPUT,
				 "%s: not a kernel config: no line starts with CONFIG_", in.name);
	*config = file.options;
	*series = file.series;
	*page_size = file.page_size;
	return 0;
}
