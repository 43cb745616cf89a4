/* Overlayfs refuses to rename a directory that a lower layer has, with EXDEV. */
#pragma once

/*
 * If the directory `name` is such a one, replaces it with an equal one that can be renamed. No
 * file is lost if this fails, or is cut short.
 */
int make_movable(int parent, const char *name);
