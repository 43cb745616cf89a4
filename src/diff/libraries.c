#include "session/diff/libraries.h"

#include "sonames.h"

#include <dlfcn.h>
#include <pthread.h>

struct libgit2 libgit2;
struct zlib zlib;

struct symbol {
	const char *name;
	void **address;
};

struct library {
	const char *soname;
	const struct symbol *symbols; /* ends with a NULL name */
	int (*start)(struct error *err);
	bool ready;
};

static int bind_symbols(const struct library *library, struct error *err)
{
	void *handle = dlopen(library->soname, RTLD_LAZY | RTLD_LOCAL);
	bool bound = handle;

	for (const struct symbol *symbol = library->symbols; bound && symbol->name; symbol++) {
		*symbol->address = dlsym(handle, symbol->name);
		bound = *symbol->address;
	}
	if (bound)
		return library->start ? library->start(err) : 0;
	refuse(err, ELIBACC, "cannot load a library: %s", dlerror());
	return hint(err, "install %s, or build session again", library->soname);
}

static int load(struct library *library, struct error *err)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	int r;

	pthread_mutex_lock(&lock);
	r = library->ready ? 0 : bind_symbols(library, err);
	library->ready = r == 0;
	pthread_mutex_unlock(&lock);
	return r;
}

static int start_libgit2(struct error *err)
{
	if (libgit2.git_libgit2_init() < 0)
		return refuse(err, EIO, "cannot start libgit2: %s", libgit2_error());
	return 0;
}

#define LIBGIT2_SYMBOL(name) { #name, (void **)&libgit2.name },
#define ZLIB_SYMBOL(name) { #name, (void **)&zlib.name },

int libgit2_load(struct error *err)
{
	static const struct symbol symbols[] = { LIBGIT2_FUNCTIONS(LIBGIT2_SYMBOL){ 0 } };
	static struct library library = { SONAME_libgit2, symbols, start_libgit2, false };

	return load(&library, err);
}

int zlib_load(struct error *err)
{
	static const struct symbol symbols[] = { ZLIB_FUNCTIONS(ZLIB_SYMBOL){ 0 } };
	static struct library library = { SONAME_zlib, symbols, NULL, false };

	return load(&library, err);
}

const char *libgit2_error(void)
{
	const git_error *error = libgit2.git_error_last();

	return error ? error->message : "no cause given";
}
