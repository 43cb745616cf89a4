#include "cli/term/prompt.h"

#include "cli/term/output.h"
#include "session/diff/lines.h"
#include "session/sandbox/terminal.h"
#include "session/util/io.h"
#include "session/util/text.h"

#include <ctype.h>
#include <sys/param.h>
#include <termios.h>

/* As much as a terminal takes in one line. */
#define MAX_ANSWER 4095
/* For the question, and for the lines before it. */
#define RESERVED_ROWS 4

/* What show_for_prompt() had no room for begins at `start`. */
static struct {
	struct buffer text;
	size_t start;
} unseen;

bool prompt_is_possible(void)
{
	return terminal_is_foreground(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
	       isatty(STDERR_FILENO);
}

void prompt_offer(struct prompt *prompt, char letter, const char *help)
{
	*list_push(&prompt->keys) = (struct prompt_key){ letter, help };
}

void prompt_release(struct prompt *prompt)
{
	free(prompt->keys.at);
	buffer_release(&prompt->answer);
}

/* A byte at a time, so that what follows the line is left for an editor or the next question. */
static bool read_line(struct buffer *line)
{
	char byte = 0;

	buffer_resize(line, 0);
	while (TEMP_FAILURE_RETRY(read(STDIN_FILENO, &byte, 1)) == 1 && byte != '\n')
		if (line->len < MAX_ANSWER && (line->len || !isspace((unsigned char)byte)))
			buffer_add(line, &byte, 1);
	while (line->len && isspace((unsigned char)line->data[line->len - 1]))
		buffer_resize(line, line->len - 1);
	return byte == '\n' || line->len;
}

/* Other words mean nothing: "abort" must not be taken for "a". */
static char letter_of(const struct prompt *prompt)
{
	const char *answer = prompt->answer.data;

	if (!*answer)
		return prompt->preset;
	if (!answer[strspn(answer, "0123456789")])
		return KEY_NUMBER;
	if (!answer[1] || *answer == '/' || !strcasecmp(answer, "yes") || !strcasecmp(answer, "no"))
		return (char)tolower((unsigned char)*answer);
	return 0;
}

static void forget_unseen(void)
{
	buffer_release(&unseen.text);
	unseen.start = 0;
}

/* Errs towards too many: a character of three bytes or more may be wide. */
static size_t columns_of(unsigned char byte, size_t column)
{
	if (byte == '\t')
		return 8 - column % 8;
	return (byte & 0xc0) == 0x80 ? 0 : 1 + (byte >= 0xe0);
}

/* The text has no escape sequences but colours. A line that is cut goes on in its colour. */
static void show_screenful(void)
{
	size_t rows = MAX(output_rows(), RESERVED_ROWS + 1) - RESERVED_ROWS;
	size_t columns = output_columns(), column = 0, end = unseen.start, tint = 0, tint_len = 0;
	char *text = unseen.text.data;

	for (; end < unseen.text.len && rows; end++) {
		size_t width = columns_of(text[end], column);

		if (text[end] == '\033') {
			tint = end;
			end += strcspn(text + end, "m");
			tint_len = end + 1 - tint;
		} else if (text[end] == '\n') {
			rows--;
			column = tint_len = 0;
		} else if (column + width <= columns || !column) {
			column += width;
		} else if (--rows) {
			column = width;
		} else {
			break;
		}
	}
	end = MIN(end, unseen.text.len);
	fwrite(buffer_text(&unseen.text) + unseen.start, 1, end - unseen.start, stdout);
	unseen.start = end;
	if (rows || !column)
		return;
	printf("%s\n", color(stdout, COLOR_RESET));
	unseen.start -= tint_len;
	memmove(text + unseen.start, text + tint, tint_len);
}

static bool announce_unseen(void)
{
	size_t lines = count_lines(buffer_text(&unseen.text) + unseen.start,
				   unseen.text.len - unseen.start);

	if (lines)
		printf("%s%zu more line%s not shown yet: Enter goes on%s\n",
		       color(stdout, COLOR_REVERSE), lines, lines == 1 ? " is" : "s are",
		       color(stdout, COLOR_RESET));
	return lines;
}

int prompt_ask(struct prompt *prompt, const char *question, struct error *err)
{
	for (;;) {
		bool has_more = announce_unseen();

		printf("%s%s%s [", color(stdout, COLOR_BOLD), color(stdout, COLOR_BLUE), question);
		list_each (key, &prompt->keys)
			printf("%c,", key->letter);
		printf("?]?%s ", color(stdout, COLOR_RESET));
		fflush(stdout);
		if (ferror(stdout))
			return refuse(err, EIO, "cannot ask a question that cannot be shown");
		if (!read_line(&prompt->answer)) {
			putchar('\n');
			return stop(err, "the input ended, so nothing was committed");
		}
		if (!isatty(STDIN_FILENO))
			putchar('\n');
		if (has_more && !prompt->answer.len) {
			show_screenful();
			continue;
		}
		list_each (key, &prompt->keys) {
			if (key->letter == letter_of(prompt)) {
				forget_unseen();
				return key->letter;
			}
		}
		list_each (key, &prompt->keys)
			printf("%c - %s%s\n", key->letter, key->help,
			       key->letter == prompt->preset ? " (or just Enter)" : "");
	}
}

void drop_typed_ahead(void)
{
	tcflush(STDIN_FILENO, TCIFLUSH);
}

bool prompt_for_line(const char *question, struct buffer *line)
{
	printf("%s%s%s:%s ", color(stdout, COLOR_BOLD), color(stdout, COLOR_BLUE), question,
	       color(stdout, COLOR_RESET));
	fflush(stdout);
	return read_line(line);
}

void show_for_prompt(const char *text, size_t len)
{
	forget_unseen();
	if (!isatty(STDIN_FILENO) || !output_is_terminal(stdout)) {
		fwrite(text, 1, len, stdout);
		return;
	}
	buffer_add(&unseen.text, text, len);
	show_screenful();
}
