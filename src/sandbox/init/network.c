#include "sandbox/init/network.h"

#include "sandbox/namespaces.h"
#include "session/net/inside.h"
#include "session/util/io.h"
#include "session/util/placement.h"

#include <sched.h>

/* A network namespace belongs to a thread, not to its whole process. */
static int make_namespace(int gateway, struct error *err)
{
	int r;

	r = namespaces_enter(CLONE_NEWNET, err);
	if (r < 0)
		return r;
	r = net_enter(gateway, err);
	if (r < 0)
		return r;
	r = open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC);
	return r < 0 ? fail(err, errno, "cannot find the session's network") : r;
}

static void *run_setup(void *pointer)
{
	struct network_setup *setup = pointer;

	setup->result = make_namespace(setup->gateway, &setup->err);
	return NULL;
}

int network_setup_start(struct network_setup *setup, int gateway, struct error *err)
{
	int r;

	*setup = (struct network_setup){ .gateway = gateway };
	r = start_thread_beside(&setup->thread, run_setup, setup);
	return r < 0 ? fail(err, -r, "cannot set up the session's network") : 0;
}

int network_setup_join(struct network_setup *setup, struct error *err)
{
	AUTO_FD int namespace = -1;

	pthread_join(setup->thread, NULL);
	if (setup->result < 0) {
		error_release(err);
		*err = take(&setup->err);
		return setup->result;
	}
	namespace = setup->result;
	if (setns(namespace, CLONE_NEWNET) < 0)
		return fail(err, errno, "cannot enter the session's network");
	return 0;
}
