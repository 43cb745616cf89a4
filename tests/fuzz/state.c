/* A session's record. What is accepted is accepted again when written out. */
#include "fuzz.h"

#include "session/store/session.h"

static bool decode(struct session *session, struct buffer *bytes)
{
	static struct project project = { .path = (char *)"/project" };
	AUTO(record) record = { 0 };

	*session = (struct session){ .project = &project, .dir = -1, .run_lock = -1 };
	return record_parse(&record, bytes) == 0 && session_decode(session, &record) == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(session) first = { 0 };
	AUTO(session) second = { 0 };
	AUTO(buffer) bytes = { 0 };

	buffer_add(&bytes, data, size);
	if (!decode(&first, &bytes))
		return 0;
	session_encode(&first, &bytes);
	require(decode(&second, &bytes));
	require(first.now.trees.len == second.now.trees.len &&
		first.checkpoints.len == second.checkpoints.len);
	return 0;
}
