/* Where pieces of shell code end. */
#pragma once

#include <stddef.h>

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz" CAPITALS

/* The length of text from the bracket `pair[0]` to its match. */
size_t bracketed_length(const char *text, const char pair[2]);
/* The length of "[KEY]" at the start of text, or 0. */
size_t subscript_length(const char *text);
/* The length of "NAME=", "NAME+=", "NAME[KEY]=" or "--option=" at the start of text, or 0. */
size_t assignment_length(const char *text);
