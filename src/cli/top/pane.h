/* What the dashboard shows of the selected session, below the table. */
#pragma once

#include "cli/top/table.h"
#include "session/net/servers.h"

enum pane_kind {
	PANE_OUTPUT,
	PANE_CHANGES,
	PANE_DIFF,
	PANE_NETWORK,
	PANE_COMMANDS,
	PANE_COUNT,
};

struct screen_line {
	char *text;
	int style;
};

struct page {
	LIST_OF(struct screen_line);
};

/* Takes over any text, which gets one line of the screen, and may be cut short there. */
void page_adopt(struct page *page, char *text, int style);
/* Adds one line of any text, on as many lines of the screen as it takes. */
void page_add(struct page *page, const char *text, int style);
/* The same for each line of `text`. */
void page_add_text(struct page *page, const char *text, int style);
void page_release(struct page *page);

struct pane {
	enum pane_kind kind;
	struct page page;
	size_t top; /* the first line shown; SIZE_MAX follows the end */
	struct servers servers;

	/* What the page is of, or is being loaded for. */
	int watch;
	unsigned int version, servers_version;
	bool is_loaded;
	struct child loader;
};

const char *pane_title(enum pane_kind kind);
/* Empties the pane, for pane_update() to fill. */
void pane_reset(struct pane *pane, enum pane_kind kind);
/* Loads what is new of `row`, which may be NULL. Returns when to call again, or NEVER. */
int64_t pane_update(struct pane *pane, const struct table_row *row);
/* Call it when the loader's pipe is readable. */
void pane_read(struct pane *pane);
/* The first line to show in `height` rows. */
size_t pane_top(const struct pane *pane, int height);
void pane_scroll(struct pane *pane, long lines, int height);
void pane_release(struct pane *pane);
