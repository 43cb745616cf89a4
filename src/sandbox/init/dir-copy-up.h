/*
 * Overlayfs fails with EXDEV to rename a directory that exists in a lower layer. Its own remedy,
 * redirect_dir, is not available without privilege.
 */
#pragma once

/*
 * If the directory `name` exists in a lower layer, replaces it with an equal directory that is
 * wholly in the upper layer, and so can be renamed. No file is lost if this fails or is
 * interrupted. If the directory is being written to, the sandbox is paused while its entries move.
 * The caller holds seccomp_notify_lock().
 */
int dir_copy_up(int parent, const char *name);
