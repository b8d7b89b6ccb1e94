/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Archives and compression, through libarchive, which is loaded on first use. */
#include "config.h"

#include "source/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "source/bounds.h"
#include "util/dynlib.h"
#include "util/number.h"
#include "util/xalloc.h"

/* clang-format off */
#define FUNCTIONS(X) \
	X(read_new) X(read_free) X(read_open1) X(read_next_header) X(read_data) \
	X(read_set_callback_data) X(read_set_read_callback) X(read_set_seek_callback) \
	X(read_support_filter_gzip) X(read_support_filter_bzip2) X(read_support_filter_xz) \
	X(read_support_filter_lzma) X(read_support_filter_lz4) X(read_support_filter_zstd) \
	X(read_support_format_tar) X(read_support_format_cpio) X(read_support_format_zip) \
	X(read_support_format_raw) X(read_support_format_empty) \
	X(error_string) X(format) X(filter_bytes) X(filter_count) \
	X(entry_pathname) X(entry_symlink) X(entry_hardlink) X(entry_filetype) X(entry_size)
/* clang-format on */

static struct functions {
#define X(name) __typeof__(archive_##name) *(name);
	FUNCTIONS(X)
#undef X
} lib;

struct unpacker {
	struct archive *archive;
	struct stream *in;
	struct error input_error; /* libarchive would lose its kind and wording */
	off_t origin;		  /* where the archive starts in a file that can seek */
};

static const struct signature {
	size_t offset, length;
	const char *bytes;
} signatures[] = {
	{ 0, 2, "\x1f\x8b" },	      /* gzip */
	{ 4, 6, "1AY&SY" },	      /* bzip2 */
	{ 0, 6, "\xfd\x37zXZ\0" },    /* xz */
	{ 0, 3, "\x5d\0\0" },	      /* lzma */
	{ 0, 4, "\x04\x22\x4d\x18" }, /* lz4 */
	{ 0, 4, "\x28\xb5\x2f\xfd" }, /* zstd */
	{ 0, 4, "\x50\x2a\x4d\x18" }, /* zstd, made in parallel */
	{ 0, 4, "PK\3\4" },	      /* zip */
	{ 0, 5, "07070" },	      /* cpio */
	{ 257, 6, "ustar\0" },	      /* POSIX tar */
	{ 257, 8, "ustar  \0" },      /* GNU tar */
};

#define SIGNATURE_BYTES 265

int unpack_detect(struct stream *in, struct error *err)
{
	struct span head;

	if (stream_peek(in, SIGNATURE_BYTES, &head, err))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++) {
		const struct signature *s = &signatures[i];

		if (head.length >= s->offset + s->length &&
		    memcmp(head.bytes + s->offset, s->bytes, s->length) == 0)
			return 1;
	}
	return 0;
}

static int load_library(struct error *err)
{
	static const struct dynlib_symbol symbols[] = {
#define X(name) { "archive_" #name, offsetof(struct functions, name) },
		FUNCTIONS(X)
#undef X
	};
	static bool loaded;

	if (!loaded)
		loaded = !dynlib_load(LIBARCHIVE_SONAME, symbols, ARRAY_SIZE(symbols), &lib, err);
	return loaded ? 0 : -1;
}

static la_ssize_t read_input(struct archive *archive, void *context, const void **block)
{
	struct unpacker *unpacker = context;
	struct span span;

	(void)archive;
	if (stream_peek(unpacker->in, 1, &span, &unpacker->input_error))
		return -1;
	stream_skip(unpacker->in, span.length);
	*block = span.bytes;
	return (la_ssize_t)span.length;
}

static la_int64_t seek_input(struct archive *archive, void *context, la_int64_t offset, int whence)
{
	struct unpacker *unpacker = context;
	struct stream *in = unpacker->in;
	off_t position;

	(void)archive;
	position = lseek(in->fd, whence == SEEK_SET ? unpacker->origin + offset : offset, whence);
	in->start = in->end = 0;
	in->drained = false;
	return position < 0 ? ARCHIVE_FATAL : position - unpacker->origin;
}

/* Only the directory at the end of a zip file says which members are links. */
static void offer_seeking(struct unpacker *unpacker)
{
	const struct stream *in = unpacker->in;
	off_t position = in->fd < 0 ? -1 : lseek(in->fd, 0, SEEK_CUR);

	if (position < 0 || in->data[in->start] != 'P')
		return;
	unpacker->origin = position - (off_t)(in->end - in->start);
	lib.read_set_seek_callback(unpacker->archive, seek_input);
}

static int failure(const struct unpacker *unpacker, struct error *err)
{
	const char *cause = lib.error_string(unpacker->archive);

	if (unpacker->input_error.kind != ERROR_NONE) {
		*err = unpacker->input_error;
		return -1;
	}
	return error_set(err, ERROR_INPUT, "%s: the archive is cut short or damaged: %s",
			 unpacker->in->name, cause ? cause : "no cause is given");
}

int unpack_open(struct stream *in, struct unpacker **result, struct error *err)
{
	struct unpacker *unpacker;
	struct archive *archive;

	if (load_library(err))
		return -1;
	archive = lib.read_new();
	if (!archive)
		xalloc_fail();
	unpacker = xcalloc(1, sizeof(*unpacker));
	*unpacker = (struct unpacker){ .archive = archive, .in = in };
	in->limit = LIMIT_ARCHIVE_BYTES;
	/* Not "all": that would let the input choose among outside programs to run. */
	lib.read_support_filter_gzip(archive);
	lib.read_support_filter_bzip2(archive);
	lib.read_support_filter_xz(archive);
	lib.read_support_filter_lzma(archive);
	lib.read_support_filter_lz4(archive);
	lib.read_support_filter_zstd(archive);
	lib.read_support_format_tar(archive);
	lib.read_support_format_cpio(archive);
	lib.read_support_format_zip(archive);
	lib.read_support_format_raw(archive);
	lib.read_support_format_empty(archive);
	lib.read_set_callback_data(archive, unpacker);
	lib.read_set_read_callback(archive, read_input);
	offer_seeking(unpacker);
	if (lib.read_open1(archive) < ARCHIVE_WARN) {
		failure(unpacker, err);
		unpack_close(unpacker);
		return -1;
	}
	*result = unpacker;
	return 0;
}

static void describe(struct archive_entry *header, struct entry *entry)
{
	const char *path = lib.entry_pathname(header), *same = lib.entry_hardlink(header);
	la_int64_t size = lib.entry_size(header);
	mode_t type = lib.entry_filetype(header);

	*entry = (struct entry){ ENTRY_OTHER, path ? path : "",
				 same ? same : lib.entry_symlink(header), (uint64_t)MAX(size, 0),
				 false };
	if (same)
		entry->type = ENTRY_HARD_LINK;
	else if (S_ISLNK(type) && entry->target)
		entry->type = ENTRY_LINK;
	else if (S_ISDIR(type))
		entry->type = ENTRY_DIRECTORY;
	else if (S_ISREG(type))
		entry->type = ENTRY_FILE;
}

int unpack_next(struct unpacker *unpacker, struct entry *entry, struct error *err)
{
	struct archive_entry *header;
	int status = lib.read_next_header(unpacker->archive, &header);

	if (status == ARCHIVE_EOF)
		return 0;
	if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
		return failure(unpacker, err);
	describe(header, entry);
	entry->bare = lib.format(unpacker->archive) == ARCHIVE_FORMAT_RAW;
	/* The last filter is the input itself, so a bare entry with no other was not understood. */
	if (entry->bare && lib.filter_count(unpacker->archive) < 2)
		return failure(unpacker, err);
	if ((uint64_t)lib.filter_bytes(unpacker->archive, 0) + entry->size > LIMIT_ARCHIVE_BYTES)
		return error_set(err, ERROR_INPUT, "%s: unpacks to more than the limit of %s",
				 unpacker->in->name, human_size((double)LIMIT_ARCHIVE_BYTES).text);
	return 1;
}

static ssize_t fill_from_entry(struct stream *stream, char *buffer, size_t size, struct error *err)
{
	struct unpacker *unpacker = stream->context;
	la_ssize_t count = lib.read_data(unpacker->archive, buffer, size);

	return count < 0 ? failure(unpacker, err) : count;
}

struct stream unpack_content(struct unpacker *unpacker, const char *name)
{
	return stream_of(name, fill_from_entry, unpacker);
}

void unpack_close(struct unpacker *unpacker)
{
	if (!unpacker)
		return;
	lib.read_free(unpacker->archive);
	free(unpacker);
}
