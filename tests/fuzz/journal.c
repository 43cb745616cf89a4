/* The records of a transaction. What is accepted names no path outside its tree. */
#include "fuzz.h"

#include "session/journal/journal.h"
#include "session/util/text.h"

static int parse(struct record *record, const uint8_t *data, size_t size)
{
	AUTO(buffer) bytes = { 0 };

	record_release(record);
	buffer_add(&bytes, data, size);
	return record_parse(record, &bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct project project = { .path = (char *)"/project" };
	AUTO(record) record = { 0 };
	AUTO(entry) entry = { 0 };
	AUTO(steps) steps = { 0 };

	if (parse(&record, data, size) < 0)
		return 0;
	if (entry_decode(&entry, &record) == 0)
		require(!strchr(entry.session, '/'));
	if (parse(&record, data, size) < 0 || steps_decode(&steps, &project, &record) < 0)
		return 0;
	list_each (step, &steps) {
		require(step->root < steps.roots.len && step->anchor < strlen(step->path));
		require(*step->path != '/' && !skip_prefix(step->path, "../") &&
			!strstr(step->path, "/../"));
	}
	if (parse(&record, data, size) == 0)
		steps_decode_staged(&steps, &record);
	return 0;
}
