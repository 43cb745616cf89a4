/* Running as root: root owns the system's files, so it can read them all without a capability. */
#pragma once

#include "session/sandbox/mounts.h"

/* Whether a sandbox must not read a file of the system with this mode, though we could. */
bool superuser_withholds(mode_t mode);

/*
 * Limits the read-only binds to what any user could read. They become idmapped mounts on which root
 * owns nothing. Where the filesystem or a container rules that out, the private files are searched
 * for and hidden. Call it outside the sandbox's user namespace.
 */
int superuser_restrict(struct mounts *mounts, struct error *err);
/* The same for the bottom layers of writable overlays. */
int superuser_restrict_layers(struct mounts *mounts, struct error *err);
