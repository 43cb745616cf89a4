/* The table of the user's tools, src/share/tools.ini, for this user's home and variables. */
#pragma once

#include "session/config/settings.h"

struct tool {
	char *name;
	struct strings env;
	struct strings mirrors; /* globs of the variables that name its mirrors */
	struct strings signs;	/* files that a project using it has */
	/* Below an installation's prefix: what tells that it is this tool's, and globs of its
	 * parts. */
	struct strings markers, parts;
	/* Absolute paths, which may not exist. */
	struct strings ro, globs, installs, caches, checks;
	struct strings texts, confs, git_confs, scripts;
};

/* The first has no name, and is what every command gets. */
struct tools {
	LIST_OF(struct tool);
};

/*
 * If toolchains are off, every tool but the first keeps only its markers and parts. Those are still
 * needed to find the installation of the command's own program.
 */
int tools_load(struct tools *tools, const struct settings *settings, struct error *err);
void tools_release(struct tools *tools);
