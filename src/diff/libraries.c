#include "session/diff/libraries.h"

#include "sonames.h"

#include <pthread.h>

struct libgit2 libgit2;

#define SYMBOL(name) { #name, (void **)&libgit2.name },

static int bind_and_start(struct error *err)
{
	static const struct symbol symbols[] = { LIBGIT2_FUNCTIONS(SYMBOL) };
	int r = library_load(SONAME_libgit2, symbols, ARRAY_SIZE(symbols), err);

	if (r < 0)
		return r;
	if (libgit2.git_libgit2_init() < 0)
		return refuse(err, EIO, "cannot start libgit2: %s", libgit2_error());
	return 0;
}

int libgit2_load(struct error *err)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static bool ready;
	int r;

	pthread_mutex_lock(&lock);
	r = ready ? 0 : bind_and_start(err);
	ready = r == 0;
	pthread_mutex_unlock(&lock);
	return r;
}

const char *libgit2_error(void)
{
	const git_error *error = libgit2.git_error_last();

	return error ? error->message : "no cause given";
}
