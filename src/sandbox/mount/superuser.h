/* Root needs no capability to read its own files, and the system's are its own. */
#pragma once

#include "session/sandbox/mounts.h"

/*
 * Leaves of the read-only binds only what any user could read. They become idmapped mounts on
 * which root owns nothing. Where the filesystem or a container rules that out, the private files
 * are searched for and hidden. Call it outside the sandbox's user namespace.
 */
int superuser_restrict(struct mounts *mounts, struct error *err);
