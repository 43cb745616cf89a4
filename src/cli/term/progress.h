/* Telling the user about a freeze. */
#pragma once

#include "session/fs/freeze.h"

/* A bar on stderr, if that is a terminal and the freeze takes long enough to notice. */
void show_progress(uint64_t done, uint64_t total);
/* Names what a session will not see, and the ways to include it. */
void show_omissions(const struct omissions *omissions);
