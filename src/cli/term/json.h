/* Output for programs. Values are jansson's, and are built with json_pack() and its like. */
#pragma once

#include "session/util/list.h"

#include <jansson.h>

/* Grows only when a member goes or changes its meaning. */
#define JSON_FORMAT_VERSION 1

/* A string if `text` is UTF-8, else {"base64": "..."}; null for NULL. Pack it with "o". */
json_t *json_from_text(const char *text);
/* An array of the same. */
json_t *json_from_strings(const struct strings *strings);

/*
 * Prints {"version": 1} and the members of `object`, which it takes over, to stdout: as one line,
 * and in ASCII, so that no name can drive a terminal.
 */
void json_print(json_t *object);
