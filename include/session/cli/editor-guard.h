/*
 * For the editor of `open`, the project's path has the agent's files. Whatever led the user's
 * programs into the project would now have them run the agent's code.
 */
#pragma once

#include "session/cli/provision.h"
#include "session/config/policy.h"

/* Takes such places out of our own variables, as ".venv/bin" out of PATH. */
void guard_environment(const struct provision *provision);
/* Holds the targets of the user's dotfiles. Refuses a project that is such a target as a whole. */
int guard_dotfiles(const struct provision *provision, struct policy *policy, struct error *err);
