/* The two directions of `session cp`. Both print what they leave out. */
#pragma once

#include "session/ops/cp.h"

int cp_fetch(const struct cp_request *request, struct error *err);
int cp_send(const struct cp_request *request, struct error *err);
