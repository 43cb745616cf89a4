#include "cli/term/prompt.h"

#include "cli/term/output.h"
#include "session/sandbox/terminal.h"
#include "session/util/io.h"
#include "session/util/text.h"

#include <ctype.h>
#include <termios.h>

#define MAX_ANSWER 1000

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

int prompt_ask(struct prompt *prompt, const char *question, struct error *err)
{
	for (;;) {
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
		list_each (key, &prompt->keys)
			if (key->letter == letter_of(prompt))
				return key->letter;
		list_each (key, &prompt->keys)
			printf("%c - %s%s\n", key->letter, key->help,
			       key->letter == prompt->preset ? " (or just Enter)" : "");
	}
}

void drop_typed_ahead(void)
{
	tcflush(STDIN_FILENO, TCIFLUSH);
}

/* Errs towards too many: colours and wide characters count by their bytes. */
static size_t rows_needed(const char *text, size_t len)
{
	size_t columns = output_columns(), rows = 0, column = 0;

	for (size_t i = 0; i < len; i++) {
		column += text[i] == '\t' ? 8 - column % 8 : 1;
		if (text[i] == '\n' || column > columns) {
			rows++;
			column = 0;
		}
	}
	return rows;
}

void show_for_prompt(const char *text, size_t len)
{
	if (isatty(STDIN_FILENO) && rows_needed(text, len) + 2 > output_rows())
		output_start_pager();
	fwrite(text, 1, len, stdout);
	output_end_pager();
}
