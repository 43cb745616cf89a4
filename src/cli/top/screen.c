#include "cli/top/screen.h"

#include "session/util/library.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <locale.h>
#include <sys/param.h>
#include <term.h>

/* How long a lone Escape may still turn into an arrow key. */
#define ESCAPE_MS 50

/* In the mode "bracketed paste", a terminal sends these around what is pasted. */
#define KEY_PASTE_BEGIN (KEY_MAX + 1000)
#define KEY_PASTE_END (KEY_MAX + 1001)

/* clang-format off */
#define CURSES_FUNCTIONS(each) \
	each(newterm) each(tigetstr) each(endwin) each(isendwin) each(newwin) each(raw) \
	each(noecho) each(keypad) each(nodelay) each(curs_set) each(set_escdelay) \
	each(start_color) each(use_default_colors) each(init_pair) each(getmaxx) each(getmaxy) \
	each(werase) each(wmove) each(wattr_set) each(waddnstr) each(wrefresh) each(clearok) \
	each(wget_wch) each(flushinp) each(define_key) each(setupterm) each(set_curterm) \
	each(del_curterm)
/* clang-format on */
#define SYMBOL(name) { #name, (void **)&curses.name },

static struct {
	CURSES_FUNCTIONS(FUNCTION_POINTER)
} curses;
static SCREEN *terminal;
static WINDOW *window;
static bool marks_pastes, is_pasting, has_cursor;

static int load_library(struct error *err)
{
	static const struct symbol symbols[] = { CURSES_FUNCTIONS(SYMBOL) };
	/* libncursesw.so is a linker script, in which the build would find no soname. */
	AUTO_FREE char *soname = format("libncursesw.so.%d", NCURSES_VERSION_MAJOR);

	return library_load(soname, symbols, ARRAY_SIZE(symbols), err);
}

static void start_colors(void)
{
	static const short colors[] = {
		[STYLE_RED] = COLOR_RED,
		[STYLE_GREEN] = COLOR_GREEN,
		[STYLE_YELLOW] = COLOR_YELLOW,
		[STYLE_CYAN] = COLOR_CYAN,
	};

	if (*(getenv("NO_COLOR") ?: "") || curses.start_color() == ERR)
		return;
	curses.use_default_colors();
	for (size_t pair = 1; pair < ARRAY_SIZE(colors); pair++)
		curses.init_pair((short)pair, colors[pair], -1);
}

/* Asked beforehand, since newterm() leaks memory when it fails. */
static bool can_draw(void)
{
	bool moves_cursor;

	if (curses.setupterm(NULL, STDOUT_FILENO, &(int){ 0 }) == ERR)
		return false;
	moves_cursor = curses.tigetstr("cup");
	curses.del_curterm(curses.set_curterm(NULL));
	return moves_cursor;
}

int screen_open(struct error *err)
{
	int r = load_library(err);

	if (r < 0)
		return r;
	setlocale(LC_CTYPE, "");
	terminal = can_draw() ? curses.newterm(NULL, stdout, stdin) : NULL;
	if (!terminal)
		return refuse(err, ENOTTY, "cannot draw on a terminal of the type '%s' ($TERM)",
			      quote(getenv("TERM") ?: ""));
	window = curses.newwin(0, 0, 0, 0);
	curses.raw();
	curses.noecho();
	curses.keypad(window, true);
	curses.nodelay(window, true);
	curses.set_escdelay(ESCAPE_MS);
	curses.define_key("\033[200~", KEY_PASTE_BEGIN);
	curses.define_key("\033[201~", KEY_PASTE_END);
	start_colors();
	return 0;
}

static void mark_pastes(bool on)
{
	if (marks_pastes != on)
		dprintf(STDOUT_FILENO, "\033[?2004%c", on ? 'h' : 'l');
	marks_pastes = on;
}

void screen_leave(void)
{
	mark_pastes(false);
	if (terminal && !curses.isendwin())
		curses.endwin();
}

int screen_rows(void)
{
	return curses.getmaxy(window);
}

int screen_columns(void)
{
	return curses.getmaxx(window);
}

void screen_begin(void)
{
	curses.werase(window);
	has_cursor = false;
}

void screen_put(int row, int column, int width, const char *text, int style)
{
	attr_t attributes = (style & STYLE_BOLD ? A_BOLD : 0) | (style & STYLE_DIM ? A_DIM : 0) |
			    (style & STYLE_REVERSE ? A_REVERSE : 0);
	AUTO(buffer) clean = { 0 };
	int used;

	used = width = MIN(width, screen_columns() - column);
	if (width <= 0 || curses.wmove(window, row, column) == ERR)
		return;
	screen_clean(&clean, text, strlen(text));
	if (screen_fit(buffer_text(&clean), &used) < clean.len) {
		used = width - 1;
		buffer_resize(&clean, screen_fit(clean.data, &used));
		buffer_add_text(&clean, MB_CUR_MAX > 1 && screen_width("…") == 1 ? "…" : ">");
		used++;
	}
	buffer_format(&clean, "%*s", width - used, "");
	curses.wattr_set(window, attributes, (short)(style & STYLE_COLORS), NULL);
	curses.waddnstr(window, clean.data, (int)clean.len);
}

void screen_put_cursor(int row, int column)
{
	has_cursor = curses.wmove(window, row, column) != ERR;
}

void screen_show(void)
{
	mark_pastes(true);
	curses.curs_set(has_cursor);
	curses.wrefresh(window);
}

void screen_forget(void)
{
	curses.clearok(window, true);
}

int screen_key(void)
{
	static const struct {
		wint_t code;
		int key;
	} keys[] = {
		{ KEY_UP, PRESSED_UP },		{ KEY_DOWN, PRESSED_DOWN },
		{ KEY_LEFT, PRESSED_LEFT },	{ KEY_RIGHT, PRESSED_RIGHT },
		{ KEY_PPAGE, PRESSED_PAGE_UP }, { KEY_NPAGE, PRESSED_PAGE_DOWN },
		{ KEY_HOME, PRESSED_HOME },	{ KEY_END, PRESSED_END },
		{ KEY_ENTER, PRESSED_ENTER },	{ KEY_BACKSPACE, PRESSED_BACKSPACE },
		{ KEY_BTAB, PRESSED_LEFT },	{ KEY_RESIZE, PRESSED_RESIZE },
		{ KEY_DC, PRESSED_DELETE },
	};
	wint_t code;
	int kind;

	while ((kind = curses.wget_wch(window, &code)) == KEY_CODE_YES) {
		if (code == KEY_PASTE_BEGIN || code == KEY_PASTE_END)
			is_pasting = code == KEY_PASTE_BEGIN;
		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			if (keys[i].code == code)
				return keys[i].key;
	}
	if (kind == ERR)
		return PRESSED_NOTHING;
	/* The way out, should the end of a paste get lost. */
	if (code == CONTROL('c'))
		is_pasting = false;
	return code == '\r' ? PRESSED_ENTER : (int)code;
}

bool screen_is_pasting(void)
{
	return is_pasting;
}

void screen_drop_keys(void)
{
	is_pasting = false;
	curses.flushinp();
}
