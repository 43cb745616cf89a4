#include "session/sandbox/oneshot.h"

#include "session/sandbox/sandbox.h"
#include "session/sandbox/spawn.h"
#include "session/util/quote.h"

static int run_confined(const struct store *store, const struct mounts *mounts,
			const struct spawn *spawn, struct error *err)
{
	const struct sandbox_plan plan = SANDBOX_PLAN(.hostname = "session", .mounts = mounts);
	AUTO(sandbox) sandbox = { 0 };
	int r = sandbox_begin(&sandbox, &(struct sandbox_options){ .store = store->path }, err)
			?: sandbox_build(&sandbox, &plan, err)
			?: spawn_request(sandbox.channel, spawn, err);

	while (r == 0) {
		AUTO(packet) news = PACKET();

		r = channel_reply(sandbox.channel, &news, err);
		if (r == 0 && news.type == PACKET_EXITED)
			return (int)news.value;
	}
	err->status = EXIT_FAILED;
	return r;
}

static int collect(int file, struct buffer *out)
{
	return out ? or_errno(lseek(file, 0, SEEK_SET)) ?: read_all(file, SIZE_MAX, out) : 0;
}

int sandbox_run(const struct store *store, const struct mounts *mounts,
		const struct process *process, const struct buffer *input, struct buffer *output,
		struct buffer *errors, struct error *err)
{
	AUTO_FD int in = memory_file(input ? input->data : "", input ? input->len : 0);
	AUTO_FD int out = memory_file("", 0), complaints = memory_file("", 0);
	const struct spawn spawn = {
		.argv = process->argv,
		.env = process->env,
		.cwd = process->cwd ?: "/",
		.streams = { process->in >= 0 ? process->in : in, output ? out : process->out,
			     errors ? complaints : process->errors },
	};
	int status, r;

	if (in < 0 || out < 0 || complaints < 0)
		return fail(err, errno, "cannot prepare to run '%s'", quote(spawn.argv[0]));
	status = run_confined(store, mounts, &spawn, err);
	r = status < 0 ? 0 : collect(out, output) ?: collect(complaints, errors);
	return r < 0 ? fail(err, -r, "cannot read the output of '%s'", quote(spawn.argv[0]))
		     : status;
}
