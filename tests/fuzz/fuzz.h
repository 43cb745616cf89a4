/* What libFuzzer calls, and a check that no build flag turns off. */
#pragma once

#include "session/util/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define require(condition) ((condition) ? (void)0 : abort())
