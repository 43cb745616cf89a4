#include "cli/term/json.h"

#include <nettle/base64.h>
#include <string.h>

static json_t *as_base64(const char *text)
{
	size_t len = strlen(text);
	AUTO_FREE char *encoded = xcalloc(BASE64_ENCODE_RAW_LENGTH(len) + 1, 1);

	base64_encode_raw(encoded, len, (const uint8_t *)text);
	return json_pack("{ss}", "base64", encoded);
}

json_t *json_from_text(const char *text)
{
	return text ? json_string(text) ?: as_base64(text) : json_null();
}

json_t *json_from_strings(const struct strings *strings)
{
	json_t *array = json_array();

	list_each (text, strings)
		json_array_append_new(array, json_from_text(*text));
	return array;
}

void json_print(json_t *object)
{
	json_t *document = json_pack("{si}", "version", JSON_FORMAT_VERSION);

	/* Only a lack of memory, or a wrong call of json_pack(), leaves either of them NULL. */
	if (json_object_update_new(document, object) < 0)
		abort();
	json_dumpf(document, stdout, JSON_ENSURE_ASCII);
	putchar('\n');
	json_decref(document);
}
