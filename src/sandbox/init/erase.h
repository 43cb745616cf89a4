/* A fork has all that its parent ever read, down to the copies that parsers made and freed. */
#pragma once

#include "session/util/list.h"

/* Overwrites each copy of those texts in this process, the list's own too. Needs a single thread.
 */
int erase_from_memory(const struct strings *texts);
