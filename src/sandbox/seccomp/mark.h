#pragma once

#include <stdint.h>

/*
 * A call with this in its first argument is not reported to init. That argument is a descriptor,
 * so the kernel ignores the upper half. Reports confine nothing, and anyone may use the mark.
 */
#define UNREPORTED_MARK (UINT64_C(0x5e551014) << 32)
