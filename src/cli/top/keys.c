/* What each key does. Whatever changes a session or the project is asked about first, by name. */
#include "cli/top/screen.h"
#include "cli/top/top.h"
#include "session/util/notice.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <termios.h>
#include <wordexp.h>

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define CONFIRM(...) (top_choose(__VA_ARGS__) == 'y')

/* The session that was selected when the key was pressed. The table moves on during a question. */
struct target {
	char *project, *name;
	int watch;
	bool running;
};

static void target_release(struct target *target)
{
	free(target->project);
	free(target->name);
}

PRINTF(2, 3) static void tell(struct top *top, const char *template, ...)
{
	AUTO(buffer) text = { 0 };
	va_list args;

	va_start(args, template);
	buffer_vformat(&text, template, args);
	va_end(args);
	page_add_text(&top->message, text.data, STYLE_YELLOW);
}

static bool is_still_there(struct top *top, const struct target *target)
{
	const struct table_row *row = table_find(&top->table, target->project, target->name);

	if (row && row->watch == target->watch)
		return true;
	tell(top, "'%s' was committed or discarded meanwhile.", target->name);
	return false;
}

static void wait_for_enter(void)
{
	char byte = 0;

	/* An agent may have had the terminal, and what it made that type is no answer. */
	tcflush(STDIN_FILENO, TCIFLUSH);
	fputs("Press Enter to return to the dashboard. ", stderr);
	while (read(STDIN_FILENO, &byte, 1) == 1 && byte != '\n' && byte != '\r')
		continue;
	/* What commands print stays on the terminal, and this line does not. */
	fputs("\033[A\r\033[K", stderr);
}

static void show_command_line(const char *const *words)
{
	AUTO(buffer) line = { 0 };

	for (; *words; words++) {
		buffer_add_text(&line, " ");
		buffer_add_shell_word(&line, *words);
	}
	fprintf(stderr, "$ session%s\n", line.data);
}

enum pause {
	PAUSE_ON_FAILURE,
	PAUSE_ALWAYS,
};

/* Returns whether the command succeeded. */
static bool hand_over(struct top *top, const char *project, const char *const *words,
		      enum pause pause)
{
	AUTO(error) err = { 0 };
	int status;

	screen_leave();
	show_command_line(words);
	status = run_in_foreground(project, words, &err);
	if (status < 0)
		say_error(&err);
	if (status || pause == PAUSE_ALWAYS)
		wait_for_enter();
	screen_drop_keys();
	screen_show();
	table_refresh(&top->table);
	return status == 0;
}

static void run_on_terminal(struct top *top, const struct target *target, const char *const *words,
			    enum pause pause)
{
	if (is_still_there(top, target))
		hand_over(top, target->project, words, pause);
}

static void run_in_background(struct top *top, const struct target *target,
			      const char *const *words)
{
	AUTO(error) err = { 0 };
	struct child action = { 0 };

	if (!is_still_there(top, target))
		return;
	if (child_start(&action, target->project, words, &err) < 0)
		tell(top, "%s", err.message);
	else
		*list_push(&top->actions) = action;
}

/* Splits a command line as a shell would, and runs nothing. */
static bool add_words(struct strings *words, const char *line)
{
	wordexp_t split;

	if (wordexp(line, &split, WRDE_NOCMD) != 0)
		return false;
	for (size_t i = 0; i < split.we_wordc; i++)
		strings_add(words, split.we_wordv[i]);
	wordfree(&split);
	return true;
}

/* Watches are numbered in order, so the newest session has the highest. */
static void select_newer_than(struct top *top, int watch)
{
	top_update(top);
	for (size_t i = 0; i < top->table.len; i++)
		if (top->table.at[i].watch > watch)
			top_select(top, i);
}

static void start(struct top *top, const struct target *target)
{
	struct buffer *agent = &top->draft.agent, *task = &top->draft.task,
		      *name = &top->draft.name;
	AUTO(strings) words = { 0 };
	int newest = 0;

	if (!top_ask(top, "Agent, such as claude, with its options", agent) || !agent->len ||
	    !top_ask(top, "Task (optional)", task) || !top_ask(top, "Name (optional)", name))
		return;
	add_words(&words, "run -d -t");
	if (name->len)
		strings_adopt(&words, format("--name=%s", name->data));
	strings_add(&words, "--");
	if (!add_words(&words, agent->data)) {
		tell(top,
		     "Give one command, with its quotes closed, and without | & ; < > or $(...).");
		return;
	}
	if (task->len)
		strings_add(&words, task->data);
	list_each (row, &top->table)
		newest = row->watch > newest ? row->watch : newest;
	if (!hand_over(top, top->table.all && target->project ? target->project : ".",
		       (const char *const *)words.at, PAUSE_ON_FAILURE)) {
		tell(top, "Nothing was started. The key n brings back what you typed.");
		return;
	}
	buffer_resize(task, 0);
	buffer_resize(name, 0);
	select_newer_than(top, newest);
}

static bool is_running(struct top *top, const struct target *target)
{
	if (!target->running)
		tell(top, "'%s' is not running. The key e resumes it.", target->name);
	return target->running;
}

static void attach(struct top *top, const struct target *target)
{
	if (is_running(top, target))
		run_on_terminal(top, target, WORDS("attach", target->name), PAUSE_ON_FAILURE);
}

static void resume(struct top *top, const struct target *target)
{
	AUTO(buffer) prompt = { 0 };

	if (top_ask(top, "Resume with the prompt (optional)", &prompt))
		run_on_terminal(
			top, target,
			WORDS("resume", target->name, prompt.len ? "--" : NULL, prompt.data),
			PAUSE_ON_FAILURE);
}

static void open_shell(struct top *top, const struct target *target)
{
	run_on_terminal(top, target, WORDS("exec", target->name), PAUSE_ON_FAILURE);
}

static void stop_session(struct top *top, const struct target *target)
{
	if (is_running(top, target) && CONFIRM(top, "Stop '%s'? Its work is kept.", target->name))
		run_in_background(top, target, WORDS("stop", target->name));
}

static void allow_host(struct top *top, const struct target *target)
{
	AUTO(strings) denied = { 0 };

	strings_extend(&denied, &top_selected(top)->denied);
	if (!denied.len)
		tell(top, "'%s' was denied no host that can be allowed.", target->name);
	list_each_reverse (host, &denied) {
		int key = top_choose(top, "Let '%s' connect to %s?", target->name, *host);

		if (key == 'y')
			run_in_background(top, target, WORDS("allow", target->name, *host));
		if (key != 'n')
			return;
	}
}

static void show_diff(struct top *top, const struct target *target)
{
	run_on_terminal(top, target, WORDS("diff", target->name), PAUSE_ALWAYS);
}

static void review(struct top *top, const struct target *target)
{
	run_on_terminal(top, target, WORDS("review", target->name), PAUSE_ALWAYS);
}

static void commit(struct top *top, const struct target *target)
{
	if (CONFIRM(top, "Commit '%s' to the project?", target->name))
		run_on_terminal(top, target, WORDS("commit", target->name), PAUSE_ALWAYS);
}

static void commit_with_test(struct top *top, const struct target *target)
{
	AUTO_FREE char *question = format("Commit '%s' if this test passes", target->name);
	AUTO(buffer) test = { 0 };

	if (top_ask(top, question, &test) && test.len)
		run_on_terminal(top, target, WORDS("commit", target->name, "--test", test.data),
				PAUSE_ALWAYS);
}

static void commit_to_branch(struct top *top, const struct target *target)
{
	AUTO_FREE char *question = format("Commit '%s' to the branch", target->name);
	AUTO(buffer) branch = { 0 };

	buffer_add_text(&branch, target->name);
	if (top_ask(top, question, &branch) && branch.len)
		run_on_terminal(top, target, WORDS("commit", target->name, "--branch", branch.data),
				PAUSE_ALWAYS);
}

static void pull_request(struct top *top, const struct target *target)
{
	if (CONFIRM(top, "Push '%s', and open a pull request?", target->name))
		run_on_terminal(top, target, WORDS("pr", target->name), PAUSE_ALWAYS);
}

static void go_to_needy(struct top *top, UNUSED const struct target *target)
{
	for (size_t step = 1; step <= top->table.len; step++) {
		size_t index = (top->selected + step) % top->table.len;
		const struct table_row *row = &top->table.at[index];

		if (row->has_agent && (row->activity.state != ACTIVITY_WORKING ||
				       row->usage.paused || row->denied.len)) {
			top_select(top, index);
			return;
		}
	}
	tell(top, "No running agent needs you.");
}

static void mark(struct top *top, const struct target *target)
{
	list_each (row, &top->table)
		row->is_marked = row->watch == target->watch && !row->is_marked;
}

static void compare(struct top *top, const struct target *target)
{
	list_each (row, &top->table) {
		if (!row->is_marked || row->watch == target->watch ||
		    !streq(row->project->path, target->project))
			continue;
		run_on_terminal(top, target, WORDS("diff", row->name, target->name), PAUSE_ALWAYS);
		return;
	}
	tell(top, "First mark another session of this project, with the key m.");
}

static void keep_winner(struct top *top, const struct target *target)
{
	if (!session_note(&top_selected(top)->session, NOTE_ATTEMPTS)->len)
		tell(top, "'%s' is no attempt of a 'run --count'.", target->name);
	else if (CONFIRM(top, "Commit '%s', and discard the other attempts?", target->name))
		run_on_terminal(top, target, WORDS("commit", target->name, "--discard-others"),
				PAUSE_ALWAYS);
}

static void discard(struct top *top, const struct target *target)
{
	if (!CONFIRM(top, target->running ? "Stop '%s', and discard it?" : "Discard '%s'?",
		     target->name))
		return;
	if (target->running &&
	    (!is_still_there(top, target) ||
	     !hand_over(top, target->project, WORDS("stop", target->name), PAUSE_ON_FAILURE)))
		return;
	top_update(top);
	run_in_background(top, target, WORDS("discard", target->name));
}

static void undo(struct top *top, const struct target *target)
{
	const char *project = top->table.all && target->project ? target->project : ".";

	if (CONFIRM(top, "Undo the last commit or discard in %s?",
		    streq(project, ".") ? "this project" : project))
		hand_over(top, project, WORDS("undo"), PAUSE_ALWAYS);
}

static const struct action {
	char key;
	const char *help;
	void (*act)(struct top *top, const struct target *target);
} actions[] = {
	{ 'n', "start a new agent", start },
	{ 'g', "go to the next that needs you", go_to_needy },
	{ 'a', "attach to its terminal", attach },
	{ 'e', "resume its agent", resume },
	{ '!', "open a shell in it", open_shell },
	{ 's', "stop it", stop_session },
	{ 'h', "allow a host that was denied", allow_host },
	{ 'd', "show its whole diff", show_diff },
	{ 'r', "review it", review },
	{ 'm', "mark it, to compare", mark },
	{ '=', "compare it with the marked one", compare },
	{ 'c', "commit it", commit },
	{ 't', "commit it if a test passes", commit_with_test },
	{ 'b', "commit it to a branch", commit_to_branch },
	{ 'p', "open a pull request", pull_request },
	{ 'w', "commit it, discard other attempts", keep_winner },
	{ 'x', "discard it", discard },
	{ 'u', "undo a commit or a discard", undo },
};

static const char *const movements[] = {
	"",
	"  Down, Up, j, k     select a session",
	"  Tab, Right, Left   go to the next pane or the one before; or 1 to 5",
	"  PgDn, PgUp         scroll the pane; or Space and -, Home and End",
	"  Enter              attach to a running session, or resume a stopped one",
	"  Ctrl-\\             return from there, unless you have set another detach-key",
	"  Ctrl-L             read everything again",
	"  q                  quit; the sessions go on",
	"",
};

void describe_keys(struct page *page)
{
	size_t half = (ARRAY_SIZE(actions) + 1) / 2;

	for (size_t i = 0; i < ARRAY_SIZE(movements); i++)
		page_add(page, movements[i], STYLE_PLAIN);
	for (size_t i = 0; i < half; i++) {
		AUTO(buffer) line = { 0 };

		for (size_t j = i; j < ARRAY_SIZE(actions); j += half)
			buffer_format(&line, "  %c  %-34s", actions[j].key, actions[j].help);
		page_add(page, line.data, STYLE_PLAIN);
	}
}

const char *likely_keys(const struct table_row *row)
{
	if (!row)
		return "n new  u undo";
	if (row->has_agent)
		return "n new  a attach  s stop  r review  c commit  x discard  ! shell";
	return "n new  e resume  r review  c commit  b branch  p pr  x discard";
}

static void act(struct top *top, int key)
{
	const struct table_row *row = top_selected(top);
	AUTO(target) target = { 0 };

	if (row)
		target = (struct target){ xstrdup(row->project->path), xstrdup(row->name),
					  row->watch, row->running };
	if (row && key == PRESSED_ENTER)
		key = row->has_agent ? 'a' : 'e';
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		if (actions[i].key == key &&
		    (row || actions[i].act == start || actions[i].act == undo))
			actions[i].act(top, &target);
}

static void suspend(void)
{
	screen_leave();
	kill(0, SIGTSTP);
}

void top_press(struct top *top, int key)
{
	struct pane *pane = &top->pane;
	int height = top->pane_height;

	if (screen_is_pasting())
		return;
	page_release(&top->message);
	if (take(&top->shows_help))
		return;
	if (key == PRESSED_DOWN || key == 'j')
		top_select(top, top->selected + 1);
	else if (key == PRESSED_UP || key == 'k')
		top_select(top, top->selected - 1);
	else if (key == PRESSED_RIGHT || key == '\t')
		pane_reset(pane, (pane->kind + 1) % PANE_COUNT);
	else if (key == PRESSED_LEFT)
		pane_reset(pane, (pane->kind + PANE_COUNT - 1) % PANE_COUNT);
	else if (key >= '1' && key < '1' + PANE_COUNT)
		pane_reset(pane, key - '1');
	else if (key == PRESSED_PAGE_DOWN || key == ' ')
		pane_scroll(pane, height, height);
	else if (key == PRESSED_PAGE_UP || key == '-')
		pane_scroll(pane, -height, height);
	else if (key == PRESSED_HOME || key == PRESSED_END)
		pane_scroll(pane, key == PRESSED_HOME ? -INT_MAX : INT_MAX, height);
	else if (key == '?')
		top->shows_help = true;
	else if (key == 'q' || key == CONTROL('c'))
		top->is_done = true;
	else if (key == CONTROL('z'))
		suspend();
	else if (key != CONTROL('l'))
		act(top, key);
	if (key == CONTROL('l')) {
		screen_forget();
		table_refresh(&top->table);
	}
}
