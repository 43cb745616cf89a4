#include "session/util/library.h"

#include <dlfcn.h>

int library_load(const char *soname, const struct symbol *symbols, size_t count, struct error *err)
{
	void *handle = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
	bool bound = handle;

	for (size_t i = 0; bound && i < count; i++) {
		*symbols[i].address = dlsym(handle, symbols[i].name);
		bound = *symbols[i].address;
	}
	if (bound)
		return 0;
	refuse(err, ELIBACC, "cannot load a library: %s", dlerror());
	return hint(err, "install %s, or build session again", soname);
}
