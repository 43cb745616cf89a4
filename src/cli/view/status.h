/* The formats of `status`. The one for people is show_status(). */
#pragma once

#include "cli/actions.h"
#include "cli/view/outside.h"
#include "cli/view/report.h"

#include <jansson.h>

int show_status_porcelain(const struct report *report, const struct outside *outside,
			  struct changeset *changeset, bool nul_terminated, struct error *err);
int show_status_json(const struct report *report, const struct outside *outside,
		     struct changeset *changeset, struct error *err);

/* "running", "stopped", "exited 1" and the like. */
ALLOCATOR char *describe_state(const struct session *session);
/* The members that `status` and `list` have in common. */
json_t *json_from_session(const struct session *session, const char *branch);
