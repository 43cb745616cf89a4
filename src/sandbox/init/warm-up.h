/*
 * Filling the kernel's cache of the project's names, while the agent is still loading.
 *
 * The first lookup of a name in an overlay takes over twice as long as a later one. Claude Code
 * begins with `git status`, and turns git's fsmonitor off, so it would look up every name.
 */
#pragma once

/* Starts a thread that ends by itself, and borrows the directory for good. It is only a help. */
void warm_up_start(int project);
