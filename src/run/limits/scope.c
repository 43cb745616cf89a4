#include "run/limits/scope.h"

#include "session/sandbox/watch.h"
#include "session/store/project.h"
#include "session/util/io.h"
#include "session/util/library.h"
#include "session/util/local.h"
#include "session/util/text.h"
#include "sonames.h"

#include <ctype.h>
#include <sys/socket.h>
#include <systemd/sd-bus.h>

#define MANAGER "org.freedesktop.systemd1.Manager"
#define MANAGER_PATH "/org/freedesktop/systemd1"
#define PATIENCE_US (25 * 1000 * 1000)
#define MICROSECONDS 1000000

/* clang-format off */
#define FUNCTIONS(each) \
	each(sd_bus_new) each(sd_bus_set_fd) each(sd_bus_start) each(sd_bus_close_unref) \
	each(sd_bus_call) each(sd_bus_process) each(sd_bus_wait) each(sd_bus_error_free) \
	each(sd_bus_message_new_method_call) each(sd_bus_message_append) each(sd_bus_message_read) \
	each(sd_bus_message_open_container) each(sd_bus_message_close_container) \
	each(sd_bus_message_is_signal) each(sd_bus_message_unref)
/* clang-format on */
#define SYMBOL(name) { #name, (void **)&lib.name },

static struct {
	FUNCTIONS(FUNCTION_POINTER)
} lib;

static const struct {
	const char *limit, *events;
} files[] = {
	[RESOURCE_MEMORY] = { "memory.max", "memory.events" },
	[RESOURCE_CPUS] = { "cpu.max", "cpu.stat" },
	[RESOURCE_PIDS] = { "pids.max", "pids.events" },
};

struct request {
	sd_bus *bus;
	char *unit;
	pid_t pid;
	const struct limits *limits;
};

static void request_release(struct request *request)
{
	if (request->bus)
		lib.sd_bus_close_unref(request->bus);
	free(request->unit);
}

static void unref_message(sd_bus_message **message)
{
	lib.sd_bus_message_unref(*message);
}

#define AUTO_MESSAGE __attribute__((cleanup(unref_message))) sd_bus_message

/* The manager's own socket, which systemctl uses too. A login over ssh may have no session bus. */
static int open_socket(struct error *err)
{
	const char *runtime = getenv("XDG_RUNTIME_DIR");
	AUTO_FD int dir = runtime ? open(runtime, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	AUTO_FD int fd = dir < 0 ? -ENOENT : local_connect_stream(dir, "systemd/private");
	struct ucred manager = { 0 };

	/* A manager outside our container would take our ids for those of other processes. */
	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &manager, &(socklen_t){ sizeof(manager) });
	if (!manager.pid)
		return refuse(err, ENOENT, "there is no systemd user manager");
	return take_fd(&fd);
}

static int connect_to_manager(struct request *request, struct error *err)
{
	static const struct symbol symbols[] = { FUNCTIONS(SYMBOL) };
	AUTO_FD int fd = open_socket(err);
	int r;

	if (fd < 0)
		return fd;
	r = library_load(SONAME_libsystemd, symbols, ARRAY_SIZE(symbols), err);
	if (r < 0)
		return r;
	if (lib.sd_bus_new(&request->bus) < 0 || lib.sd_bus_set_fd(request->bus, fd, fd) < 0)
		out_of_memory();
	take_fd(&fd);
	r = lib.sd_bus_start(request->bus);
	return r < 0 ? fail(err, -r, "cannot reach the systemd user manager") : 0;
}

/* The arguments are fixed, so only a lack of memory can fail. */
static void must(int result)
{
	if (result < 0)
		out_of_memory();
}

static void add_number(sd_bus_message *call, const char *property, uint64_t value)
{
	must(lib.sd_bus_message_append(call, "(sv)", property, "t", value));
}

static void add_arguments(sd_bus_message *call, const struct request *request, bool with_policy)
{
	const uint64_t *limit = request->limits->of;

	must(lib.sd_bus_message_append(call, "ss", request->unit, "fail"));
	must(lib.sd_bus_message_open_container(call, 'a', "(sv)"));
	must(lib.sd_bus_message_append(call, "(sv)(sv)(sv)", "PIDs", "au", 1, request->pid,
				       "Description", "s", "A sandbox of session(1)", "CollectMode",
				       "s", "inactive-or-failed"));
	if (with_policy)
		must(lib.sd_bus_message_append(call, "(sv)", "OOMPolicy", "s", "continue"));
	if (limit[RESOURCE_MEMORY]) {
		add_number(call, "MemoryMax", limit[RESOURCE_MEMORY]);
		add_number(call, "MemorySwapMax", 0);
	}
	if (limit[RESOURCE_CPUS])
		add_number(call, "CPUQuotaPerSecUSec",
			   limit[RESOURCE_CPUS] * MICROSECONDS / ONE_CPU);
	if (limit[RESOURCE_PIDS])
		add_number(call, "TasksMax", limit[RESOURCE_PIDS] + OWN_TASKS);
	must(lib.sd_bus_message_close_container(call));
	must(lib.sd_bus_message_append(call, "a(sa(sv))", 0));
}

static int ask_for_scope(const struct request *request, bool with_policy, struct error *err)
{
	sd_bus_error refusal = SD_BUS_ERROR_NULL;
	AUTO_MESSAGE *call = NULL;
	int r;

	r = lib.sd_bus_message_new_method_call(request->bus, &call, NULL, MANAGER_PATH, MANAGER,
					       "StartTransientUnit");
	if (r < 0)
		return fail(err, -r, "cannot reach the systemd user manager");
	add_arguments(call, request, with_policy);
	r = lib.sd_bus_call(request->bus, call, PATIENCE_US, &refusal, NULL);
	if (r < 0)
		r = refuse(err, EIO, "systemd makes no scope: %s", refusal.message ?: strerror(-r));
	lib.sd_bus_error_free(&refusal);
	return r < 0 ? r : 0;
}

/* The manager replies before it moves the process, and signals when it has. */
static int await_scope(const struct request *request, struct error *err)
{
	for (;;) {
		AUTO_MESSAGE *message = NULL;
		const char *unit = "", *result = "";
		int r = lib.sd_bus_process(request->bus, &message);

		if (r == 0)
			r = lib.sd_bus_wait(request->bus, PATIENCE_US) ?: -ETIMEDOUT;
		if (r < 0 && r != -EINTR)
			return fail(err, -r, "cannot hear from the systemd user manager");
		if (message && lib.sd_bus_message_is_signal(message, MANAGER, "JobRemoved") > 0)
			lib.sd_bus_message_read(message, "uoss", NULL, NULL, &unit, &result);
		if (streq(unit, request->unit) && !streq(result, "done"))
			return refuse(err, EIO, "systemd makes no scope: its job says '%s'",
				      result);
		if (streq(unit, request->unit))
			return 0;
	}
}

static int open_cgroup(const struct request *request)
{
	AUTO_FREE char *list = format("/proc/%d/cgroup", request->pid), *path = NULL;
	AUTO(buffer) text = { 0 };

	read_file(AT_FDCWD, list, 1 << 16, &text);
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		if (!skip_prefix(line, "0::") || !streq(path_name(line), request->unit))
			continue;
		path = format("/sys/fs/cgroup%s", skip_prefix(line, "0::"));
		return or_errno(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
	}
	return -ENOENT;
}

/* The manager accepts a limit that it has no controller for, so ask the kernel. */
static void open_events(const struct request *request, int events[static RESOURCE_COUNT])
{
	AUTO_FD int cgroup = open_cgroup(request);

	for (size_t i = 0; cgroup >= 0 && i < ARRAY_SIZE(files); i++) {
		AUTO(buffer) limit = { 0 };

		read_file(cgroup, files[i].limit, 64, &limit);
		if (request->limits->of[i] && isdigit((unsigned char)*buffer_text(&limit)))
			events[i] = openat(cgroup, files[i].events, O_RDONLY | O_CLOEXEC);
	}
}

int scope_enter(pid_t pid, const struct limits *limits, int events[static RESOURCE_COUNT],
		struct error *err)
{
	AUTO(request)
	request = { NULL, format("sandbox-%s.scope", id_generate().text), pid, limits };
	int r = connect_to_manager(&request, err);

	if (r < 0)
		return r;
	/* Without the policy, one kill stops the scope. Older managers neither know it nor do so.
	 */
	r = ask_for_scope(&request, true, err);
	if (r < 0) {
		error_release(err);
		r = ask_for_scope(&request, false, err);
	}
	if (r < 0)
		return r;
	r = await_scope(&request, err);
	if (r < 0)
		return r;
	open_events(&request, events);
	return 0;
}

bool scope_is_wanted(const struct limits *limits)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		if (limits->of[i])
			return true;
	return false;
}

void scope_close_events(int events[static RESOURCE_COUNT])
{
	for (size_t i = 0; i < RESOURCE_COUNT; i++)
		close_fd(&events[i]);
}
