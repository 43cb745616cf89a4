/* Questions with one-letter answers, read a line at a time. */
#pragma once

#include "session/util/buffer.h"
#include "session/util/error.h"
#include "session/util/list.h"

/* Stands for any number. */
#define KEY_NUMBER 'N'

struct prompt_key {
	char letter;
	const char *help;
};

struct prompt {
	LIST(struct prompt_key) keys;
	char preset;	      /* what an empty line means, or 0 */
	struct buffer answer; /* the line, without the space around it */
};

/* Whether someone is at a terminal, who would see a question and could answer it. */
bool prompt_is_possible(void);

void prompt_offer(struct prompt *prompt, char letter, const char *help);
/*
 * Asks until the answer is an offered letter, and returns that. Only "/" may have more after it.
 * Stops at the end of the input. `question` must be safe for a terminal.
 */
int prompt_ask(struct prompt *prompt, const char *question, struct error *err);
void prompt_release(struct prompt *prompt);
/* For a question that must not be answered before it is seen. */
void drop_typed_ahead(void);

/* Asks for a line of text. Returns false at the end of the input. */
bool prompt_for_line(const char *question, struct buffer *line);

/*
 * Prints what the next question is about, or as much as fits on the screen. The question then says
 * how much is left, and Enter shows more. There is no pager, which would take the answer for a
 * command of its own.
 */
void show_for_prompt(const char *text, size_t len);
