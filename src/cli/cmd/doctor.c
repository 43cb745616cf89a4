#include "session/run/doctor.h"
#include "cli/command.h"
#include "cli/term/output.h"
#include "session/util/process.h"
#include "session/util/quote.h"
#include "session/util/text.h"

/* The AppArmor profile that we install covers only the usual paths of this program. */
static int print_profile(struct error *err)
{
	AUTO_FREE char *program = own_program();

	if (!program)
		return fail(err, errno, "cannot find this program's path");
	if (strpbrk(program, "\"\\\n*?[]{}^@"))
		return refuse(err, EINVAL, "a profile cannot name '%s'", quote(program));
	printf("abi <abi/4.0>,\n\nprofile session \"%s\" flags=(unconfined) {\n  userns,\n}\n",
	       program);
	return 0;
}

static void print_detail(const char *label, const char *text)
{
	printf("         %s", label);
	print_visible(text, stdout);
	putchar('\n');
}

static void print_result(const char *word, enum color shade, const struct check *check,
			 const struct error *problem)
{
	printf("%s%-8s%s %s\n", color(stdout, shade), word, color(stdout, COLOR_RESET),
	       check->name);
	if (problem->message)
		print_detail("", problem->message);
	if (problem->hint)
		print_detail("hint: ", problem->hint);
	fflush(stdout);
}

static int cmd_doctor(struct workspace *workspace, const struct arguments *args, struct error *err)
{
	AUTO(doctor) doctor = { .workspace = workspace };
	bool can_sandbox = true, healthy = true;

	if (arg_given(args, "apparmor"))
		return print_profile(err);
	for (const struct check *check = checks; check->name; check++) {
		AUTO(error) problem = { 0 };

		if (check->needs_sandbox && !can_sandbox) {
			print_result("untried", COLOR_DIM, check, &problem);
		} else if (check->run(&doctor, &problem) == 0) {
			print_result("ok", COLOR_GREEN, check, &problem);
		} else if (check->optional) {
			print_result("warning", COLOR_YELLOW, check, &problem);
		} else {
			print_result("FAILED", COLOR_RED, check, &problem);
			healthy = false;
			can_sandbox &= !check->blocks_sandbox;
		}
		list_each (finding, &doctor.findings)
			print_detail("", *finding);
		strings_release(&doctor.findings);
	}
	return healthy ? 0 : EXIT_STOPPED;
}

const struct command doctor_command = {
	.name = "doctor",
	.group = GROUP_SETUP,
	.summary = "check what sessions need of this machine, and say how to fix it",
	.operands = "",
	.example = "session doctor",
	.options =
		(const struct command_option[]){
			{ "apparmor", 0, NULL,
			  "print the AppArmor profile that this program needs on Ubuntu" },
			{ 0 },
		},
	.run = cmd_doctor,
};
