#pragma once

#include <stdbool.h>

/* Keeping the git that we run from running the project's files, whatever its config names. */

/*
 * Further settings for GIT_CONFIG_PARAMETERS, for a git that runs in `dir`. They turn off every
 * hook that the config defines. They make every merge driver fail, and each other command that
 * would run a file of the project. With `unfiltered`, they turn off every filter.
 * The result is remembered, and lasts until the program ends. Any thread may ask.
 */
const char *git_overrides(const char *dir, bool unfiltered);
