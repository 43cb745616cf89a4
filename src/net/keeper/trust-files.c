#include "session/net/keeper.h"

#include "session/util/io.h"

#include <signal.h>
#include <sys/signalfd.h>

void trust_files_lease(struct trust_files *files)
{
	files->leased = true;
	for (size_t i = 0; i < TRUST_FILES; i++)
		files->leased = files->leased && lease_fd(files->fds[i], F_WRLCK) == 0;
}

int trust_files_append(const struct trust_files *files, const struct buffer *pem)
{
	for (size_t i = 0; i < TRUST_FILES; i++) {
		int r = write_all(files->fds[i], pem->data, pem->len);

		if (r < 0)
			return r;
	}
	return 0;
}

int trust_files_watch(const struct trust_files *files)
{
	sigset_t wanted;

	for (size_t i = 0; i < TRUST_FILES; i++)
		if (fcntl(files->fds[i], F_SETOWN, getpid()) < 0)
			return or_errno(-1);
	sigemptyset(&wanted);
	sigaddset(&wanted, SIGURG);
	sigprocmask(SIG_BLOCK, &wanted, NULL);
	return or_errno(signalfd(-1, &wanted, SFD_CLOEXEC));
}

void trust_files_release(struct trust_files *files)
{
	for (size_t i = 0; i < TRUST_FILES; i++)
		close_fd(&files->fds[i]);
	files->leased = false;
}
