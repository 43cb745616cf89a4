#pragma once

/* The few files that are held for what they contain, since most changes to them are harmless. */

#include "session/config/policy.h"
#include "session/diff/changes.h"

/* False also if that cannot be told. Any thread may ask. */
bool content_is_harmless(enum content_check check, const struct change *change);
