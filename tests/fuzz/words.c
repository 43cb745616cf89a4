/* A script or a file of settings, which an agent may have written. */
#include "session/config/words.h"
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	AUTO(words) words = { 0 };

	words_of_script(&words, text);
	require(!words.len || words.at[0].starts_command);
	words_of_settings(&words, text);
	words_of_key(&words, text, "lint");
	list_each (word, &words)
		require(*word->text && strlen(word->text) <= size);
	return 0;
}
