#pragma once

/* After a commit that changed a lock file, the project's packages are out of date. */

#include "session/merge/changeset.h"
#include "session/ops/workspace.h"

/* Names each install command. With `asks`, offers to run it instead. Call it without the lock. */
void offer_installs(const struct workspace *workspace, const struct changeset *changeset,
		    const struct selection *selection, bool asks);
