#include "session/git/object.h"

#include "session/util/digest.h"
#include "session/util/text.h"

#include <inttypes.h>
#include <limits.h>
#include <nettle/base16.h>

static const char zeroes[] = "0000000000000000000000000000000000000000000000000000000000000000";

struct hasher {
	const struct nettle_hash *method;
	union {
		struct sha1_ctx sha1;
		struct sha256_ctx sha256;
	} state;
};

struct oid oid_from_bytes(const unsigned char *bytes, enum hash_kind hash)
{
	struct oid oid = { 0 };

	base16_encode_update(oid.hex, hash, bytes);
	return oid;
}

const char *oid_parse(const char *text, struct oid *oid)
{
	size_t len = strspn(text, "0123456789abcdef");

	*oid = (struct oid){ 0 };
	if (len != 2 * HASH_SHA1 && len != 2 * HASH_SHA256)
		return NULL;
	if (strspn(text, "0") < len)
		memcpy(oid->hex, text, len);
	return text + len;
}

const char *oid_or_zeroes(const struct oid *oid, enum hash_kind hash)
{
	return oid_is_null(oid) ? zeroes + strlen(zeroes) - 2 * (size_t)hash : oid->hex;
}

bool oid_equal(const struct oid *a, const struct oid *b)
{
	return streq(a->hex, b->hex);
}

int oid_compare(const void *a, const void *b)
{
	return strcmp(((const struct oid *)a)->hex, ((const struct oid *)b)->hex);
}

void oids_sort(struct oids *oids)
{
	size_t kept = 0;

	list_sort(oids, oid_compare);
	list_each (oid, oids)
		if (!oid_is_null(oid) && (!kept || !oid_equal(oid, &oids->at[kept - 1])))
			oids->at[kept++] = *oid;
	oids->len = kept;
}

bool oids_have(const struct oids *oids, const struct oid *oid)
{
	return list_search(oids, oid, oid_compare);
}

void oids_parse(struct oids *oids, const char *lines)
{
	struct oid oid;

	for (const char *end; *(end = strchrnul(lines, '\n')); lines = end + 1)
		if (oid_parse(lines, &oid) == end)
			*list_push(oids) = oid;
}

void oids_release(struct oids *oids)
{
	free(take(oids).at);
}

static struct hasher hasher_begin(enum hash_kind hash)
{
	struct hasher hasher = { .method = hash == HASH_SHA1 ? &nettle_sha1 : &nettle_sha256 };

	hasher.method->init(&hasher.state);
	return hasher;
}

static void hasher_add(struct hasher *hasher, const void *bytes, size_t len)
{
	hasher->method->update(&hasher->state, len, bytes);
}

static int hasher_add_file(struct hasher *hasher, int fd)
{
	char block[1 << 16];
	int len;

	while ((len = or_errno(TEMP_FAILURE_RETRY(read(fd, block, sizeof(block))))) > 0)
		hasher_add(hasher, block, len);
	return len;
}

static struct oid hasher_end(struct hasher *hasher)
{
	unsigned char digest[HASH_SHA256];

	digest_finish(hasher->method, &hasher->state, digest);
	return oid_from_bytes(digest, hasher->method->digest_size);
}

void hash_bytes(enum hash_kind hash, const void *bytes, size_t len, unsigned char *digest)
{
	struct hasher hasher = hasher_begin(hash);

	hasher_add(&hasher, bytes, len);
	digest_finish(hasher.method, &hasher.state, digest);
}

struct oid hash_text(const char *text)
{
	struct hasher hasher = hasher_begin(HASH_SHA1);

	hasher_add(&hasher, text, strlen(text));
	return hasher_end(&hasher);
}

int hash_file(int fd, struct oid *oid)
{
	struct hasher hasher = hasher_begin(HASH_SHA256);
	int r = hasher_add_file(&hasher, fd);

	*oid = hasher_end(&hasher);
	return r;
}

static struct hasher object_begin(enum hash_kind hash, const char *type, int64_t size)
{
	AUTO_FREE char *header = format("%s %" PRId64, type, size);
	struct hasher hasher = hasher_begin(hash);

	hasher_add(&hasher, header, strlen(header) + 1);
	return hasher;
}

struct oid hash_blob_bytes(enum hash_kind hash, const void *bytes, size_t len)
{
	struct hasher hasher = object_begin(hash, "blob", (int64_t)len);

	if (len)
		hasher_add(&hasher, bytes, len);
	return hasher_end(&hasher);
}

struct oid empty_tree(enum hash_kind hash)
{
	struct hasher hasher = object_begin(hash, "tree", 0);

	return hasher_end(&hasher);
}

int hash_blob(enum hash_kind hash, const struct version *version, struct oid *oid)
{
	struct hasher hasher = object_begin(hash, "blob", version->size);
	AUTO(buffer) target = { 0 };
	AUTO_FD int fd = -1;
	int r;

	*oid = (struct oid){ 0 };
	if (S_ISREG(version->mode)) {
		fd = tree_open_file(version->root, version->path);
		r = fd < 0 ? fd : hasher_add_file(&hasher, fd);
	} else if (S_ISLNK(version->mode)) {
		r = version_read(version, PATH_MAX, &target);
		hasher_add(&hasher, buffer_text(&target), target.len);
	} else {
		return 0;
	}
	*oid = hasher_end(&hasher);
	return r;
}
