/*
 * The dashboard. table.c keeps a row for each session, and pane.c the details of the selected one.
 * loop.c waits for keys and for news, and has draw.c show the state after each. keys.c says what
 * each key does, and ask.c puts its questions.
 */
#pragma once

#include "cli/top/pane.h"

/* It takes the place of the keys while it is asked. */
struct question {
	const char *text;	     /* NULL if none is */
	const struct buffer *answer; /* NULL if one key answers it */
	size_t cursor;		     /* in the answer */
};

struct top {
	struct table table;
	struct pane pane;
	size_t selected, first_shown; /* rows of the table */
	int pane_height;	      /* as last drawn */

	struct page message; /* at the bottom, until the next key */
	struct question question;
	bool shows_help;
	LIST(struct child) actions; /* the commands that run in the background */
	/* For the next agent. What was typed stays until that has started, and `agent` for good. */
	struct {
		struct buffer agent, task, name;
	} draft;
	bool is_done;
	struct error *err; /* filled in if the dashboard cannot go on */
};

/* All of `session top`. */
int top_run(struct workspace *workspace, bool all, struct error *err);

/* NULL if the table is empty. It lasts until the next top_wait_for_key(). */
struct table_row *top_selected(const struct top *top);
void top_select(struct top *top, size_t index);
/* Brings the table up to date. The selection stays with its session. */
void top_update(struct top *top);
/* Keeps the screen up to date until a key is pressed. Gives Escape once the dashboard is done. */
int top_wait_for_key(struct top *top);

void top_draw(struct top *top);

/* Asks for a yes or a no, and returns the key that is pressed. */
PRINTF(2, 3) int top_choose(struct top *top, const char *template, ...);
/* Lets the user edit `answer`. Returns false if they give up. */
bool top_ask(struct top *top, const char *question, struct buffer *answer);

void top_press(struct top *top, int key);
/* Adds a line for each key. */
void describe_keys(struct page *page);
/* The keys that matter most for the selected session, which may be NULL. */
const char *likely_keys(const struct table_row *row);
