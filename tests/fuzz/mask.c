/* The arguments of an agent's command, one on each line, which init masks for the command log. */
#include "session/config/mask.h"
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	AUTO(strings) arguments = { 0 };
	AUTO(strings) known = { 0 };

	strings_add(&known, "opensesame");
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		strings_add(&arguments, line);
	mask_arguments(&arguments, &known);
	list_each (argument, &arguments)
		require(!strstr(*argument, known.at[0]));
	return 0;
}
