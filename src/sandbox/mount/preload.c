#include "sandbox/mount/preload.h"

#include "session/util/error.h"
#include "session/util/io.h"
#include "session/util/text.h"

#include <sys/stat.h>

/* In /etc, so that a nested sandbox has the library if it has the file that names it. */
#define LIBRARY_DIR "session-preload"

/*
 * ASan's shared runtime refuses to start unless the first library has "libasan.so" in its name. Its
 * static runtime refuses if a mapped file has that name. A symlink pleases both.
 */
#define LINK_SUFFIX "-before-libasan.so"

static const unsigned char library[] = {
#include "preload.inc"
};

#ifdef __x86_64__
/* A 32-bit program reads the same list, and would complain of a 64-bit library. */
static const unsigned char empty_library[] = {
#include "preload-empty.inc"
};

#define PLATFORM "${PLATFORM}"
#else
#define PLATFORM "rename"
#endif

static const struct {
	const char *name;
	const unsigned char *bytes;
	size_t len;
	const char *platforms[4]; /* what glibc may put for PLATFORM */
} files[] = {
#ifdef __x86_64__
	{ "rename.so", library, sizeof(library), { "x86_64", "haswell", "xeon_phi" } },
	{ "empty.so", empty_library, sizeof(empty_library), { "i586", "i686" } },
#else
	{ "rename.so", library, sizeof(library), { PLATFORM } },
#endif
};

int preload_install(int etc)
{
	static const char list[] = "/etc/" LIBRARY_DIR "/" PLATFORM LINK_SUFFIX "\n";
	AUTO_FD int dir = -1;

	if (mkdirat(etc, LIBRARY_DIR, 0755) < 0)
		return or_errno(-1);
	dir = or_errno(openat(etc, LIBRARY_DIR, O_PATH | O_CLOEXEC));
	if (dir < 0)
		return dir;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		int r = create_file(dir, files[i].name, files[i].bytes, files[i].len);

		if (r < 0)
			return r;
		for (const char *const *platform = files[i].platforms; *platform; platform++) {
			AUTO_FREE char *link = format("%s" LINK_SUFFIX, *platform);

			if (symlinkat(files[i].name, dir, link) < 0)
				return or_errno(-1);
		}
	}
	return create_file(etc, "ld.so.preload", list, strlen(list));
}
