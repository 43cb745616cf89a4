#include "diff/patch-binary.h"

#include "session/util/quote.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#define BYTES_PER_LINE 52
#define BLOCK_SIZE (BYTES_PER_LINE * 512)

/* A letter for the length, then groups of four bytes in base 85. */
static void write_encoded_line(struct patch_writer *writer, const uint8_t *bytes, size_t len)
{
	static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
				     "abcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
	char line[BYTES_PER_LINE / 4 * 5 + 2] = { digits[9 + len] }, *group = line + 1;

	for (size_t start = 0; start < len; start += 4, group += 5) {
		uint32_t value = 0;

		for (size_t i = start; i < start + 4; i++)
			value = value << 8 | (i < len ? bytes[i] : 0);
		for (size_t i = 5; i--; value /= 85)
			group[i] = digits[value % 85];
	}
	patch_write_line(writer, "", "%s", line);
}

struct literal {
	struct patch_writer *writer;
	z_stream stream;
	uint8_t packed[BLOCK_SIZE];
};

/* No bytes end the literal. */
static void pack_block(struct literal *literal, uint8_t *bytes, size_t len)
{
	z_stream *stream = &literal->stream;

	stream->next_in = bytes;
	stream->avail_in = len;
	for (bool is_full = true; is_full;) {
		size_t packed;

		deflate(stream, len ? Z_NO_FLUSH : Z_FINISH);
		is_full = stream->avail_out == 0;
		if (len && !is_full)
			return;
		packed = BLOCK_SIZE - stream->avail_out;
		for (size_t done = 0; done < packed; done += BYTES_PER_LINE)
			write_encoded_line(literal->writer, literal->packed + done,
					   MIN(packed - done, BYTES_PER_LINE));
		stream->next_out = literal->packed;
		stream->avail_out = BLOCK_SIZE;
	}
}

/* Packs exactly `size` bytes, which the patch has announced by then. */
static int pack_file(struct literal *literal, const struct version *version)
{
	AUTO_FD int fd = version->mode ? tree_open_file(version->root, version->path) : -1;
	uint8_t block[BLOCK_SIZE];

	if (version->mode && fd < 0)
		return fd;
	for (int64_t left = version->size; left > 0;) {
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, block, MIN(left, BLOCK_SIZE)));

		if (got <= 0)
			return or_errno(got) ?: -ENODATA;
		pack_block(literal, block, got);
		left -= got;
	}
	return 0;
}

static int write_literal(struct patch_writer *writer, const struct version *version)
{
	struct literal literal = {
		.writer = writer,
		.stream = { .next_out = literal.packed, .avail_out = BLOCK_SIZE },
	};
	int r;

	if (deflateInit(&literal.stream, Z_BEST_SPEED) != Z_OK)
		return -ENOMEM;
	patch_write_line(writer, "", "literal %" PRId64, version->size);
	r = pack_file(&literal, version);
	pack_block(&literal, NULL, 0);
	deflateEnd(&literal.stream);
	buffer_add_text(&writer->text, "\n");
	return r;
}

static int write_both_ways(struct patch_writer *writer, const struct patch *patch)
{
	struct oid old, new;
	int r = hash_blob(writer->style.hash, &patch->old, &old);

	if (r < 0)
		return r;
	r = hash_blob(writer->style.hash, &patch->new, &new);
	if (r < 0)
		return r;
	patch_write_index(writer, patch, &old, &new);
	patch_write_line(writer, "", "GIT binary patch");
	r = write_literal(writer, &patch->new);
	if (r < 0)
		return r;
	return write_literal(writer, &patch->old);
}

int patch_write_binary(struct patch_writer *writer, const struct patch *patch, struct error *err)
{
	int r = write_both_ways(writer, patch);

	return r < 0 ? fail(err, -r, "cannot read '%s'", quote(patch->new_name)) : 0;
}
