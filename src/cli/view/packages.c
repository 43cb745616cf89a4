#include "cli/view/packages.h"

#include "cli/term/json.h"
#include "cli/term/output.h"
#include "session/ops/packages.h"
#include "session/util/notice.h"

/* NULL if there are none. apt-get would take an unknown name such as "lib.+" for a pattern. */
static char *install_command(const struct session *session)
{
	AUTO(strings) packages = { 0 };
	struct buffer command = { 0 };

	session_packages(session, &packages);
	if (packages.len)
		buffer_add_text(&command, "sudo apt install");
	list_each (name, &packages)
		buffer_format(&command, " %s", *name);
	return command.data;
}

void packages_print(const struct session *session, FILE *out)
{
	AUTO_FREE char *command = install_command(session);

	if (!command)
		return;
	fprintf(out, "%sSystem packages, never committed%s; to have them on this machine:\n  %s\n",
		color(out, COLOR_BOLD), color(out, COLOR_RESET), command);
}

void packages_hint(const struct session *session)
{
	AUTO_FREE char *command = install_command(session);

	if (command)
		say_hint("the session installed system packages; '%s' installs them here too",
			 command);
}

json_t *packages_json(const struct session *session)
{
	AUTO(strings) packages = { 0 };

	session_packages(session, &packages);
	return json_from_strings(&packages);
}
