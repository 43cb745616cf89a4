/* The files in which dpkg and apt keep their state. Any text is safe to pass. */
#pragma once

#include "session/util/buffer.h"
#include "session/util/list.h"

#define DPKG_STATUS "/var/lib/dpkg/status"
#define APT_STATES "/var/lib/apt/extended_states"
/* The size past which we read neither. A large system's status has 5 MB. */
#define DPKG_STATUS_LIMIT ((size_t)64 << 20)

/* Three-way merge of status files, package by package. Where both changed one, `ours` wins. */
void dpkg_merge(const char *base, const char *ours, const char *theirs, struct buffer *out);

/*
 * Appends the sorted names of the packages that are installed in the status `new` and not in `old`.
 * Leaves out those that apt's `states` mark as mere dependencies, and names that apt would take for
 * anything but a package to install.
 */
void dpkg_added(const char *old, const char *new, const char *states, struct strings *names);

/* Appends "PATH MD5" for each configuration file, with the checksum that it was shipped with. */
void dpkg_conffiles(const char *status, struct strings *conffiles);
