/* Tab completion, from the table of commands. The shells' scripts only pass words to and fro. */
#pragma once

#include "session/ops/workspace.h"

/*
 * `words` follow "session" on a command line, and the last is being typed. Prints each candidate
 * for it on a line, perhaps with a tab and a description. Or else it prints what the shell should
 * complete: ":files", ":directories", or ":command N" for a command line that starts at word N.
 */
void complete(struct workspace *workspace, const struct strings *words);
