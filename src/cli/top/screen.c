#include "cli/top/screen.h"

#include "session/util/library.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <locale.h>
#include <sys/param.h>

/* How long a lone Escape may still turn into an arrow key. */
#define ESCAPE_MS 50

/* clang-format off */
#define CURSES_FUNCTIONS(each) \
	each(newterm) each(tigetstr) each(endwin) each(isendwin) each(newwin) each(raw) \
	each(noecho) each(keypad) each(nodelay) each(curs_set) each(set_escdelay) \
	each(start_color) each(use_default_colors) each(init_pair) each(getmaxx) each(getmaxy) \
	each(werase) each(wmove) each(wattr_set) each(waddnstr) each(wrefresh) each(clearok) \
	each(wget_wch) each(flushinp)
/* clang-format on */
#define SYMBOL(name) { #name, (void **)&curses.name },

static struct {
	CURSES_FUNCTIONS(FUNCTION_POINTER)
} curses;
static SCREEN *terminal;
static WINDOW *window;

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

int screen_open(struct error *err)
{
	int r = load_library(err);

	if (r < 0)
		return r;
	setlocale(LC_CTYPE, "");
	terminal = curses.newterm(NULL, stdout, stdin);
	if (!terminal || !curses.tigetstr("cup")) {
		screen_leave();
		return refuse(err, ENOTTY, "cannot draw on a terminal of the type '%s' ($TERM)",
			      quote(getenv("TERM") ?: ""));
	}
	window = curses.newwin(0, 0, 0, 0);
	curses.raw();
	curses.noecho();
	curses.keypad(window, true);
	curses.nodelay(window, true);
	curses.set_escdelay(ESCAPE_MS);
	curses.curs_set(0);
	start_colors();
	return 0;
}

void screen_leave(void)
{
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

void screen_show(void)
{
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
	};
	wint_t code;
	int kind;

	while ((kind = curses.wget_wch(window, &code)) == KEY_CODE_YES)
		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			if (keys[i].code == code)
				return keys[i].key;
	if (kind == ERR)
		return PRESSED_NOTHING;
	return code == '\r' ? PRESSED_ENTER : (int)code;
}

void screen_drop_keys(void)
{
	curses.flushinp();
}
