#include "session/sandbox/activity.h"

#include "session/store/editors.h"
#include "session/util/record.h"
#include "session/util/text.h"

#include <stdio.h>

static const char *const names[] = {
	[ACTIVITY_WORKING] = "working", [ACTIVITY_WAITING] = "waiting", [ACTIVITY_DONE] = "done",
	[ACTIVITY_FAILED] = "failed",	[ACTIVITY_STOPPED] = "stopped",
};

const char *activity_name(enum activity_state state)
{
	return names[state];
}

enum activity_state activity_by_status(const struct session *session)
{
	return session_has_failed(session) ? ACTIVITY_FAILED : ACTIVITY_DONE;
}

struct activity activity_read(const struct session *session)
{
	struct activity activity = { .state = ACTIVITY_WORKING };
	AUTO(record) record = { 0 };
	const char *name;

	if (!session_is_running(session)) {
		activity.state = session_last_ending(session).stopped_by_user
					 ? ACTIVITY_STOPPED
					 : activity_by_status(session);
		return activity;
	}
	if (session_runs_for_editor(session))
		return (struct activity){ .state = ACTIVITY_DONE };
	if (record_load(&record, session->dir, ACTIVITY_FILE) < 0 || !(name = record_next(&record)))
		return activity;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (streq(name, names[i]))
			activity.state = i;
	activity.since = record_get_number(&record);
	snprintf(activity.message, sizeof(activity.message), "%s", record_get_text(&record));
	return activity;
}

void activity_write(const struct activity *activity, int dir)
{
	AUTO(buffer) out = { 0 };

	record_row(&out, names[activity->state]);
	record_number(&out, activity->since);
	record_text(&out, activity->message);
	record_save(&out, dir, ACTIVITY_FILE, VOLATILE);
}
