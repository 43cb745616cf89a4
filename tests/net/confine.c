/* Each probe runs in a child that is confined as the gateway or the keeper is, and in one that is
 * not. */
#include "../lib/unit.h"

#include "net/gateway/confine.h"
#include "session/util/process.h"
#include "session/util/text.h"

#include <linux/landlock.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

static char *users_file;
static const char *home;
static pid_t parent;

static bool reads_users_file(void)
{
	return open(users_file, O_RDONLY) >= 0;
}

static bool writes_users_file(void)
{
	return open(users_file, O_WRONLY) >= 0 || chmod(users_file, 0600) == 0;
}

static bool signals_parent(void)
{
	return kill(parent, 0) == 0;
}

static bool runs_a_program(void)
{
	return execl("/bin/true", "true", NULL) == 0;
}

static bool knows_the_environment(void)
{
	return getenv("HOME") || *home;
}

static bool reads_resolver_settings(void)
{
	return open("/etc/hosts", O_RDONLY) >= 0;
}

static bool opens_a_socket(void)
{
	return socket(AF_INET, SOCK_STREAM, 0) >= 0 || socket(AF_UNIX, SOCK_STREAM, 0) >= 0 ||
	       socketpair(AF_UNIX, SOCK_DGRAM, 0, (int[2]){ 0 }) == 0;
}

enum confinement {
	FREE,
	GATEWAY,
	KEEPER
};

static bool succeeds(bool (*probe)(void), enum confinement confinement)
{
	pid_t pid = fork();
	int status;

	if (pid == 0) {
		if (confinement == KEEPER && confine_keeper() < 0)
			_exit(2);
		if (confinement == GATEWAY &&
		    (confine_gateway(parent) < 0 || confine_gateway_calls() < 0))
			_exit(2);
		_exit(!probe());
	}
	status = process_wait(pid);
	assert_in_range(status, 0, 1);
	return status == 0;
}

static void assert_guarded(bool (*probe)(void))
{
	assert_true(succeeds(probe, FREE));
	assert_false(succeeds(probe, GATEWAY));
	assert_false(succeeds(probe, KEEPER));
}

TEST(the_gateway_cannot_write_signal_or_run_and_knows_no_secret)
{
	assert_guarded(writes_users_file);
	assert_guarded(signals_parent);
	assert_guarded(runs_a_program);
	assert_guarded(knows_the_environment);
	assert_true(succeeds(reads_resolver_settings, GATEWAY));
}

TEST(the_keeper_cannot_open_a_socket)
{
	assert_true(succeeds(opens_a_socket, GATEWAY));
	assert_false(succeeds(opens_a_socket, KEEPER));
}

TEST(with_landlock_the_gateway_cannot_read_the_users_files)
{
	if (syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) < 0)
		skip();
	assert_guarded(reads_users_file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_gateway_cannot_write_signal_or_run_and_knows_no_secret),
		cmocka_unit_test(the_keeper_cannot_open_a_socket),
		cmocka_unit_test(with_landlock_the_gateway_cannot_read_the_users_files),
	};

	parent = getpid();
	home = home_directory() ?: "/nonexistent";
	users_file = path_join(home, "gateway-probe");
	close(creat(users_file, 0600));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
