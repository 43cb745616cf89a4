/* The report of `trace`: what a command looked for that the host has and the sandbox hides. */
#pragma once

#include "session/ops/workspace.h"

/* On stderr, after the command's own output. Sorts `missing`. */
void show_trace(const struct workspace *workspace, struct strings *missing);
