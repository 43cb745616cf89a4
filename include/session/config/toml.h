/*
 * As much of TOML as it takes to read an agent's settings, and to change one value without touching
 * the rest. It is no validator: some text that TOML forbids is accepted.
 */
#pragma once

#include "session/util/buffer.h"
#include "session/util/list.h"

#include <jansson.h>

/*
 * The text as a JSON object, or NULL if it is malformed. A value that JSON cannot express, such as
 * a date, becomes an array that holds its text. The comments are listed in the member "#", so two
 * results are equal only if their texts differ in nothing but layout.
 */
json_t *toml_parse(const char *text);

/*
 * Gives the key at `path` a string, number or boolean, or removes the key if `value` is NULL. Text
 * stays as it is if it is malformed, or if the key's table has no header and cannot be given one.
 */
void toml_set(struct buffer *text, const struct strings *path, const json_t *value);
