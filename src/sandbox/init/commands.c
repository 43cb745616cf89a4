#include "sandbox/init/commands.h"

#include "session/config/mask.h"
#include "session/sandbox/command-log.h"
#include "session/sandbox/spawn.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <limits.h>
#include <linux/audit.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

/* No page is smaller, so a read that stays within such a block succeeds or fails as a whole. */
#define BLOCK 4096
#define BLOCKS_KEPT 16
/* The kernel starts no program with more. */
#define ENVIRONMENT_MAX (6 << 20)

/* A list is never changed or freed, so a reader needs no lock, which a fork could inherit. */
struct secrets {
	struct strings values;
	const struct secrets *earlier;
};

static const struct secrets no_secrets;
static const struct strings no_names;

static struct {
	int log;
	const struct strings *denied;
	const struct secrets *_Atomic secrets;
} commands = { -1, &no_names, &no_secrets };

/* Another process's memory. An allocator spreads a command's texts over a few blocks, by size. */
struct memory {
	pid_t pid;
	size_t pointer_size;
	size_t reads;
	uintptr_t starts[BLOCKS_KEPT]; /* of the blocks that were read last, or 0 */
	char (*blocks)[BLOCK];
};

void commands_start(int log, const struct strings *denied)
{
	commands.log = log;
	commands.denied = denied;
}

int commands_log(void)
{
	return commands.log;
}

int commands_give_up(struct error *err)
{
	if (commands.denied->len)
		return refuse(err, EBUSY,
			      "cannot keep 'deny-program': an outer sandbox watches system calls");
	command_log_add(commands.log, &(struct command_entry){ .outcome = COMMAND_UNWATCHED });
	close_fd(&commands.log);
	return 0;
}

void commands_learn_secrets(const struct packet *request)
{
	const struct secrets *earlier = commands.secrets;
	AUTO(strings) variables = { 0 };
	AUTO(strings) values = { 0 };
	AUTO(record) record = { 0 };
	AUTO(buffer) body = { 0 };

	buffer_add(&body, buffer_text(&request->body), request->body.len);
	if (commands.log < 0 || record_parse(&record, &body) < 0)
		return;
	for (const char *key; (key = record_next(&record));)
		if (streq(key, "env"))
			record_get_rest(&record, &variables);
	list_each (variable, &variables) {
		const char *value = secret_of_variable(*variable);

		if (value && !strings_contain(&earlier->values, value))
			strings_add(&values, value);
	}
	if (!values.len)
		return;
	strings_extend(&values, &earlier->values);
	commands.secrets =
		xmemdup(&(struct secrets){ take(&values), earlier }, sizeof(struct secrets));
}

static const char *read_block(struct memory *memory, uintptr_t start)
{
	size_t oldest = memory->reads % BLOCKS_KEPT;
	struct iovec ours = { memory->blocks[oldest], BLOCK }, theirs = { (void *)start, BLOCK };

	for (size_t i = 0; i < BLOCKS_KEPT; i++)
		if (memory->starts[i] == start)
			return memory->blocks[i];
	if (process_vm_readv(memory->pid, &ours, 1, &theirs, 1, 0) != BLOCK)
		return NULL;
	memory->starts[oldest] = start;
	memory->reads++;
	return memory->blocks[oldest];
}

/* The bytes from `address` to the end of its block, or NULL. */
static const char *peek(struct memory *memory, uintptr_t address, size_t *len)
{
	size_t offset = address % BLOCK;
	const char *block = address < BLOCK ? NULL : read_block(memory, address - offset);

	*len = BLOCK - offset;
	return block ? block + offset : NULL;
}

/* Only little-endian machines run programs whose pointers are smaller than ours. */
static uintptr_t read_pointer(struct memory *memory, uintptr_t address)
{
	uintptr_t pointer = 0;
	const char *byte;
	size_t len;

	for (size_t i = 0; i < memory->pointer_size && (byte = peek(memory, address + i, &len));
	     i++)
		((char *)&pointer)[i] = *byte;
	return pointer;
}

/* Stops within a block after `limit`. */
static char *read_string(struct memory *memory, uintptr_t address, size_t limit)
{
	AUTO(buffer) text = { 0 };
	const char *bytes;
	size_t len;

	while (text.len <= limit && (bytes = peek(memory, address + text.len, &len))) {
		buffer_add(&text, bytes, strnlen(bytes, len));
		if (memchr(bytes, '\0', len))
			break;
	}
	return xstrdup(buffer_text(&text));
}

/* Reads argv or envp. Returns false if it takes more than `room` bytes, and is cut. */
static bool read_vector(struct memory *memory, uintptr_t vector, ssize_t room, struct strings *out)
{
	for (uintptr_t address; room > 0 && (address = read_pointer(memory, vector));) {
		char *text = read_string(memory, address, room);

		room -= strlen(text) + 1;
		strings_adopt(out, text);
		vector += memory->pointer_size;
	}
	return room > 0;
}

/* Such as those from a sourced .env, or given to env. Judging a variable is slow, so only the used
 * ones are. */
static void find_used_secrets(const struct strings *arguments, const struct strings *variables,
			      struct strings *out)
{
	AUTO(buffer) joined = { 0 };

	list_each (argument, arguments)
		buffer_add_text(&joined, *argument);
	list_each (variable, variables) {
		const char *equals = strchr(*variable, '=');

		if (equals && strlen(equals) > LEAST_KNOWN_LENGTH &&
		    strstr(buffer_text(&joined), equals + 1) && secret_of_variable(*variable))
			strings_add(out, equals + 1);
	}
}

static void cut_arguments(struct command_entry *entry)
{
	struct strings *arguments = &entry->arguments;
	size_t room = COMMAND_ARGUMENTS_MAX, kept = 0;

	for (; kept < arguments->len && room; kept++) {
		size_t size = strlen(arguments->at[kept]) + 1;

		if (size > room)
			arguments->at[kept][room - 1] = '\0';
		entry->truncated |= size > room;
		room -= MIN(size, room);
	}
	entry->truncated |= kept < arguments->len;
	for (size_t i = kept; i < arguments->len; i++)
		free(take(&arguments->at[i]));
	arguments->len = kept;
}

/* Takes the entry's arguments over. */
static void add_entry(struct command_entry *entry, const char *cwd_link,
		      const struct strings *variables)
{
	const struct secrets *secrets = commands.secrets;
	AUTO_FREE char *program = xstrdup(entry->program);
	AUTO_FREE char *directory = xcalloc(1, PATH_MAX);
	AUTO(strings) known = { 0 };

	if (readlink(cwd_link, directory, PATH_MAX - 1) < 0)
		*directory = '\0';
	strings_extend(&known, &secrets->values);
	find_used_secrets(&entry->arguments, variables, &known);
	find_used_secrets(&entry->arguments, &entry->arguments, &known);
	mask_known(&directory, &known);
	mask_known(&program, &known);
	mask_arguments(&entry->arguments, &known);
	cut_arguments(entry);
	command_log_add(commands.log, &(struct command_entry){ .outcome = entry->outcome,
							       .pid = entry->pid,
							       .directory = directory,
							       .program = program,
							       .arguments = entry->arguments,
							       .truncated = entry->truncated });
	strings_release(&entry->arguments);
}

/* By the name that it is called by, or by the name of the file that a symlink leads to. */
static bool is_denied(const char *path, int found)
{
	char real[PATH_MAX] = "";

	return strings_contain(commands.denied, path_name(path)) ||
	       (commands.denied->len && readlink(fd_path(found).text, real, sizeof(real) - 1) > 0 &&
		strings_contain(commands.denied, path_name(real)));
}

/* A search of PATH tries many files in vain. What lies behind /proc/self we cannot tell. */
static bool will_fail(const char *path, int found)
{
	struct stat st;

	if (path_within(path, "/proc") || path_within(path, "/dev/fd"))
		return false;
	if (found < 0)
		return found == -ENOENT || found == -ENOTDIR;
	return fstat(found, &st) == 0 && (!S_ISREG(st.st_mode) || !(st.st_mode & 0111));
}

int commands_observe(const struct seccomp_notif *call, const char *path, int found)
{
	struct command_entry entry = { .pid = call->pid, .program = path };
	const __u64 *vectors = &call->data.args[call->data.nr == SYS_execveat ? 2 : 1];
	bool is_64_bit = call->data.arch & __AUDIT_ARCH_64BIT;
	char blocks[BLOCKS_KEPT][BLOCK];
	struct memory memory = { call->pid, is_64_bit ? sizeof(uint64_t) : sizeof(uint32_t),
				 .blocks = blocks };
	AUTO(strings) variables = { 0 };
	AUTO_FREE char *cwd = NULL;

	if (will_fail(path, found))
		return 0;
	entry.outcome = is_denied(path, found) ? COMMAND_DENIED : COMMAND_STARTED;
	if (commands.log >= 0) {
		cwd = format("/proc/%u/cwd", call->pid);
		/* More than the log keeps, so that a secret at the cut is still recognised. */
		entry.truncated = !read_vector(&memory, vectors[0], COMMAND_ARGUMENTS_MAX + BLOCK,
					       &entry.arguments);
		read_vector(&memory, vectors[1], ENVIRONMENT_MAX, &variables);
		add_entry(&entry, cwd, &variables);
	}
	return entry.outcome == COMMAND_DENIED ? -EACCES : 0;
}

int commands_admit(const char *path, const struct strings *argv, struct error *err)
{
	AUTO_FD int found = open(path, O_PATH | O_CLOEXEC);
	struct command_entry entry = {
		.outcome = is_denied(path, found) ? COMMAND_DENIED : COMMAND_STARTED,
		.pid = getpid(),
		.program = path,
	};

	strings_extend(&entry.arguments, argv);
	add_entry(&entry, "/proc/self/cwd", &no_names);
	if (entry.outcome == COMMAND_STARTED)
		return 0;
	return error_make(err, EACCES, EXIT_CANNOT_RUN, false,
			  "cannot run '%s': the setting 'deny-program' names it",
			  quote(argv->at[0]));
}

/* A job leader's child has our name, and is on record already. */
static void observe_unreadable(const struct seccomp_notif *call)
{
	AUTO_FREE char *path = format("/proc/%u/comm", call->pid);
	AUTO(buffer) name = { 0 };
	char ours[16] = "";

	if (read_file(AT_FDCWD, path, 64, &name) < 0 || !name.len)
		return;
	buffer_resize(&name, name.len - 1);
	prctl(PR_GET_NAME, ours);
	if (!streq(name.data, ours))
		command_log_add(commands.log,
				&(struct command_entry){ .outcome = COMMAND_UNREADABLE,
							 .pid = call->pid,
							 .program = name.data });
}

int commands_observe_pathless(const struct seccomp_notif *call)
{
	AUTO_FREE char *link = format("/proc/%u/fd/%d", call->pid, (int)call->data.args[0]);
	AUTO_FREE char *program = format("/proc/%u/exe", call->pid);
	char path[PATH_MAX] = "";

	if (readlink(program, path, 1) < 0)
		observe_unreadable(call);
	else if (call->data.nr == SYS_execveat && readlink(link, path, sizeof(path) - 1) > 0)
		return commands_observe(call, path, -EBADF);
	return 0;
}
