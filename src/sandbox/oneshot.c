#include "session/sandbox/oneshot.h"

#include "session/sandbox/sandbox.h"
#include "session/sandbox/spawn.h"
#include "session/util/quote.h"

static int run_confined(const struct store *store, const struct mounts *mounts,
			const struct spawn *spawn, struct error *err)
{
	const struct sandbox_plan plan = SANDBOX_PLAN(.hostname = "session", .mounts = mounts);
	AUTO(sandbox) sandbox = { 0 };
	int r = sandbox_begin(&sandbox, &(struct sandbox_options){ .store = store->path }, err);

	if (r < 0)
		return r;
	r = sandbox_build(&sandbox, &plan, err);
	if (r < 0)
		return r;
	r = spawn_request(sandbox.channel, spawn, err);
	if (r < 0)
		return r;
	for (;;) {
		AUTO(packet) packet = PACKET();

		r = channel_reply(sandbox.channel, &packet, err);
		if (r < 0)
			return r;
		if (packet.type == PACKET_EXITED)
			return (int)packet.value;
	}
}

static int collect(int file, struct buffer *out)
{
	if (!out)
		return 0;
	if (lseek(file, 0, SEEK_SET) < 0)
		return or_errno(-1);
	return read_all(file, SIZE_MAX, out);
}

int sandbox_run(const struct store *store, const struct mounts *mounts,
		const struct process *process, const struct buffer *input, struct buffer *output,
		struct buffer *errors, struct error *err)
{
	AUTO_FD int in = memory_file(input ? input->data : "", input ? input->len : 0);
	AUTO_FD int out = memory_file("", 0), error_file = memory_file("", 0);
	const struct spawn spawn = {
		.argv = process->argv,
		.env = process->env,
		.cwd = process->cwd ?: "/",
		.streams = { process->in >= 0 ? process->in : in, output ? out : process->out,
			     errors ? error_file : process->errors },
	};
	int status, r;

	if (in < 0 || out < 0 || error_file < 0)
		return fail(err, errno, "cannot prepare to run '%s'", quote(spawn.argv[0]));
	status = run_confined(store, mounts, &spawn, err);
	if (status < 0) {
		/* Statuses 126 and 127 are for the user's own command, not for a helper. */
		err->status = EXIT_FAILED;
		return status;
	}
	r = collect(out, output);
	if (r == 0)
		r = collect(error_file, errors);
	if (r < 0)
		return fail(err, -r, "cannot read the output of '%s'", quote(spawn.argv[0]));
	return status;
}
