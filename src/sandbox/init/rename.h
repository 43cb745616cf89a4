/* Making a rename on overlayfs end as it would on any other filesystem. */
#pragma once

#include <stdbool.h>

/* One side of a rename. */
struct rename_side {
	int parent;
	const char *name;
};

/*
 * Whether that side is on overlayfs, and a directory or another user's file. No other rename needs
 * preparing.
 */
bool rename_may_need_copy_up(struct rename_side side);

/*
 * Copies up the directories that renameat2() with these arguments would move. Changes nothing if
 * the call will be refused anyway. Returns 0 if the kernel should go on with the call, or else the
 * -errno to answer it with. The caller holds seccomp_notify_lock().
 */
int rename_prepare(struct rename_side from, struct rename_side to, unsigned int flags);
