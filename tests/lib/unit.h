/* cmocka, after the headers that it needs and does not include. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The name is ours: see util/error.h. cmocka's fail_msg() is built on it, so it goes too. */
#undef fail
#undef fail_msg

#define TEST(name) static void name(void **state __attribute__((unused)))
