#include "session/config/trust.h"

#include "session/config/ini.h"
#include "session/config/settings.h"
#include "session/fs/access.h"
#include "session/util/digest.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>

/* In the store, which no session sees: a file for each project, with its content's digest. */
#define TRUSTED "trusted"

struct digest {
	char text[2 * SHA256_DIGEST_SIZE + 1];
};

static struct digest digest_of(const char *text, size_t len)
{
	uint8_t bytes[SHA256_DIGEST_SIZE];
	struct digest digest = { 0 };
	struct sha256_ctx hash;

	sha256_init(&hash);
	sha256_update(&hash, len, (const uint8_t *)text);
	digest_finish(&nettle_sha256, &hash, bytes);
	base16_encode_update(digest.text, sizeof(bytes), bytes);
	return digest;
}

static char *record_of(const char *root)
{
	return path_join(TRUSTED, digest_of(root, strlen(root)).text);
}

int project_settings_read(const char *root, struct buffer *text, struct error *err)
{
	AUTO_FD int dir = or_errno(open(root, O_PATH | O_DIRECTORY | O_CLOEXEC));
	int r = dir < 0 ? dir : tree_read(dir, PROJECT_SETTINGS, INI_FILE_LIMIT, text);

	if (r == -ELOOP || r == -EINVAL)
		return refuse(err, EINVAL, "'%s/" PROJECT_SETTINGS "' must be a regular file",
			      quote(root));
	if (r < 0 && r != -ENOENT)
		return fail(err, -r, "cannot read '%s/" PROJECT_SETTINGS "'", quote(root));
	return 0;
}

bool trust_holds(const char *root, const struct buffer *text)
{
	AUTO_FREE char *store = xdg_path("XDG_STATE_HOME", ".local/state", "session");
	AUTO_FREE char *record = record_of(root);
	AUTO_FREE char *path = store ? path_join(store, record) : NULL;
	AUTO(buffer) trusted = { 0 };

	return path && read_file(AT_FDCWD, path, sizeof(struct digest), &trusted) == 0 &&
	       streq(buffer_text(&trusted), digest_of(buffer_text(text), text->len).text);
}

int trust_grant(int store, const char *root, const struct buffer *text, struct error *err)
{
	const struct digest digest = digest_of(buffer_text(text), text->len);
	AUTO_FD int dir = open_or_make_dir(store, TRUSTED);
	AUTO_FREE char *record = record_of(root);
	int r = dir < 0 ? dir
			: replace_file(dir, path_name(record), digest.text, strlen(digest.text),
				       DURABLE);

	return r < 0 ? fail(err, -r, "cannot record the trust") : 0;
}

int trust_revoke(int store, const char *root, struct error *err)
{
	AUTO_FREE char *record = record_of(root);

	if (unlinkat(store, record, 0) == 0)
		return true;
	return errno == ENOENT ? false : fail(err, errno, "cannot end the trust");
}
