#include "session/ops/give-way.h"

#include "session/sandbox/control.h"
#include "session/store/editors.h"
#include "session/util/notice.h"

int editor_give_way(struct session *session, struct error *err)
{
	int r;

	if (!session_runs_for_editor(session))
		return 0;
	say("closing the ssh connections to '%s'", session->name);
	r = sandbox_stop(session, err);
	if (r < 0)
		return r;
	r = session_wait(session, err);
	if (r < 0)
		return r;
	return session_reload(session, err);
}

int give_way_or_refuse(struct session *session, const char *action, struct error *err)
{
	int r = editor_give_way(session, err);

	return r < 0 ? r : session_require_stopped(session, action, err);
}
