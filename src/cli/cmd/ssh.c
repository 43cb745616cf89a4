#include "session/run/ssh.h"
#include "cli/command.h"
#include "session/util/notice.h"

#include <stdio.h>

static int cmd_ssh(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(ssh_host) host = { 0 };
	int r;

	if (arg_given(args, "stdio"))
		return ssh_serve(workspace, arg_name(args, 0), err);
	r = ssh_offer(&host, workspace, arg_name(args, 0), err);
	if (r < 0)
		return r;
	project_unlock(&workspace->project);
	if (!ssh_knows(&host))
		say("ssh does not know this host yet; make this the first line of ~/.ssh/config:\n  %s",
		    host.include);
	puts(host.name);
	return 0;
}

const struct command ssh_command = {
	.name = "ssh",
	.group = GROUP_RUNNING,
	.summary = "make a session a host for an editor's ssh remoting",
	.operands = "[NAME]",
	.example = "session ssh fix-login",
	.options =
		(const struct command_option[]){
			{ "stdio", 0, NULL, "serve one connection, as ssh's ProxyCommand" },
			{ 0 },
		},
	.max_names = 1,
	.run = cmd_ssh,
};
