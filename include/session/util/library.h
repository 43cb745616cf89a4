/* Libraries that are loaded on first use, so that the commands without a need for them stay fast.
 */
#pragma once

#include "session/util/error.h"

/* Declares a member that points to a library's function, under that function's name. */
#define FUNCTION_POINTER(name) __typeof__(name) *name;

struct symbol {
	const char *name;
	void **address;
};

/* Fills in each symbol's address. The generated "sonames.h" has the sonames. */
int library_load(const char *soname, const struct symbol *symbols, size_t count, struct error *err);
