#include "session/store/project.h"

#include <uuid.h>

struct id id_generate(void)
{
	struct id id;
	uuid_t bytes;

	uuid_generate_random(bytes);
	uuid_unparse_lower(bytes, id.text);
	return id;
}

bool id_parse(const char *text, struct id *id)
{
	uuid_t bytes;

	if (uuid_parse(text, bytes) < 0)
		return false;
	uuid_unparse_lower(bytes, id->text);
	return true;
}
