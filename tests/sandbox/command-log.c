#include "../lib/unit.h"

#include "session/sandbox/command-log.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>

static void note_outcome(const struct command_entry *entry, void *outcomes)
{
	buffer_format(outcomes, "%s ", command_outcome_name(entry->outcome));
}

TEST(the_log_says_that_a_write_has_failed)
{
	char path[] = "/tmp/command-log.XXXXXX";
	AUTO_FD int dir = open(mkdtemp(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_FD int log = command_log_open(dir);
	AUTO(buffer) outcomes = { 0 };
	struct rlimit before;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &before);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 3, before.rlim_max });
	command_log_add(log, &(struct command_entry){ .outcome = COMMAND_STARTED });
	setrlimit(RLIMIT_FSIZE, &before);
	command_log_add(log, &(struct command_entry){ .outcome = COMMAND_DENIED });
	command_log_add(log, &(struct command_entry){ .outcome = COMMAND_STARTED });

	command_log_read(dir, &(off_t){ 0 }, note_outcome, &outcomes);
	unlinkat(dir, COMMAND_LOG, 0);
	rmdir(path);
	assert_string_equal(buffer_text(&outcomes), "lost denied started ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_log_says_that_a_write_has_failed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
