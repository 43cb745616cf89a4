#include "sandbox/tty/route.h"

#include "sandbox/tty/modes.h"
#include "session/util/text.h"

#include <string.h>

#define MAX_IN_RECORDING 4096
#define MAX_SETTING_NAME 3
#define MODE_INSERT 4

static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";

static const char digits[] = "0123456789";

/* OSC 7 is left out: it would have the terminal's next shell start where the agent says. */
static const struct {
	unsigned first, last;
	enum route route;
} commands[] = {
	{ 0, 2, ROUTE_RECORDING },   /* titles */
	{ 4, 5, ROUTE_ONE },	     /* the palette */
	{ 8, 8, ROUTE_RECORDING },   /* links */
	{ 9, 9, ROUTE_ALL },	     /* notifications and progress */
	{ 10, 19, ROUTE_ONE },	     /* colours */
	{ 22, 22, ROUTE_ALL },	     /* the pointer's shape */
	{ 66, 66, ROUTE_RECORDING }, /* sized text */
	{ 99, 99, ROUTE_ALL },	     /* notifications */
	{ 104, 119, ROUTE_ALL },     /* colours are reset */
	{ 133, 133, ROUTE_ALL },     /* marks of prompts */
	{ 777, 777, ROUTE_ALL },     /* notifications */
	{ OSC_PROGRAM_STATUS, OSC_PROGRAM_STATUS, ROUTE_ALL },
};

/* Left out are those that read the screen back, print, define keys or have the mouse reported. */
static const struct {
	const char *finals;
	enum route route;
	char prefix, intermediate;
} sequences[] = {
	{ "@ABCDEFGHIJKLMPSTXZ`abdefgmrsu", ROUTE_RECORDING },
	{ "JK", ROUTE_RECORDING, '?' },	       /* selective erasing */
	{ "@A", ROUTE_RECORDING, 0, ' ' },     /* scrolling sideways */
	{ "}~", ROUTE_RECORDING, 0, '\'' },    /* columns */
	{ "rtvxz{", ROUTE_RECORDING, 0, '$' }, /* rectangles */
	{ "q", ROUTE_ALL, 0, ' ' },	       /* the cursor's style */
	{ "p", ROUTE_ALL, 0, '!' },	       /* a soft reset */
	{ "mu", ROUTE_ALL, '>' },	       /* how keys are encoded */
	{ "u", ROUTE_ALL, '<' },
	{ "u", ROUTE_ALL, '=' },
	{ "cn", ROUTE_ONE }, /* what the terminal is and can do, and its state */
	{ "cq", ROUTE_ONE, '>' },
	{ "c", ROUTE_ONE, '=' },
	{ "Smnu", ROUTE_ONE, '?' },
	{ "p", ROUTE_ONE, 0, '$' },
	{ "p", ROUTE_ONE, '?', '$' },
};

static bool consists_of(const struct token *token, const char *from, const char *allowed)
{
	return from + strspn(from, allowed) == token->body + token->body_len;
}

/* "c;aGk=" copies. Anything else may be taken for a request to read. */
static bool only_copies(const struct token *token)
{
	const char *data = token->body + strspn(token->body, "cpqs01234567");

	return *data == ';' && consists_of(token, data + 1, base64);
}

static bool is_probe(const struct token *token)
{
	return token_is_osc(token, OSC_PROGRAM_STATUS) && *token->body == '?';
}

/*
 * Other device control strings pass through tmux unread, or control the terminal remotely. Some
 * terminals repeat a query that they do not know, as if it were typed, so it must hold no text.
 */
static enum route route_dcs(const struct token *token)
{
	const char *text = token->bytes + 2;

	if (skip_prefix(text, "$q")) /* asks for a setting */
		return token->body_len <= 2 + MAX_SETTING_NAME ? ROUTE_ONE : ROUTE_NOWHERE;
	if (skip_prefix(text, "+q")) /* asks for capabilities */
		return consists_of(token, text + 2, "0123456789ABCDEFabcdef;") ? ROUTE_ONE
									       : ROUTE_NOWHERE;
	return text[strspn(text, "0123456789;")] == 'q' ? ROUTE_ALL : ROUTE_NOWHERE; /* sixels */
}

/* Kitty answers these with the notification's id, which is the agent's text. */
static bool wants_report(const struct token *token)
{
	AUTO_FREE char *keys = xstrndup(token->body, strcspn(token->body, ";"));

	return strstr(keys, "p=?") || strstr(keys, "p=alive") || strstr(keys, "report") ||
	       strstr(keys, "c=");
}

/* A command that is harmless in its usual form can have others. */
static bool is_unusual(const struct token *token)
{
	const char *body = token->body;
	size_t number = strspn(body, digits);

	switch (token->params[0]) {
	case 9: /* 4 is progress. With other numbers, ConEmu runs programs and macros. */
		return number && body[number] == ';' && !skip_prefix(body, "4;");
	case 22:
		return *body == '?';
	case 99:
		return wants_report(token);
	case 777: /* urxvt gives the others to its extensions */
		return !skip_prefix(body, "notify;");
	default:
		return is_probe(token);
	}
}

static enum route route_string(const struct token *token)
{
	if (token->prefix == 'P')
		return route_dcs(token);
	if (token_is_osc(token, OSC_CLIPBOARD))
		return only_copies(token) ? ROUTE_ONE : ROUTE_NOWHERE;
	if (token->prefix != ']' || !token->count || is_unusual(token))
		return ROUTE_NOWHERE;
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (token->params[0] >= commands[i].first && token->params[0] <= commands[i].last)
			return commands[i].route == ROUTE_RECORDING && token->len > MAX_IN_RECORDING
				       ? ROUTE_ALL
				       : commands[i].route;
	return ROUTE_NOWHERE;
}

static enum route route_csi(const struct token *token)
{
	unsigned first = token->params[0];

	if (token_is_csi(token, '?', 'h') || token_is_csi(token, '?', 'l'))
		return modes_are_known(token) ? ROUTE_ALL : ROUTE_NOWHERE;
	if (token_is_csi(token, 0, 'h') || token_is_csi(token, 0, 'l'))
		return token->count == 1 && first == MODE_INSERT ? ROUTE_RECORDING : ROUTE_NOWHERE;
	/* Of the window's operations, 20 and 21 would type the title. */
	if (token_is_csi(token, 0, 't'))
		return first < 20 || first == 22 || first == 23 ? ROUTE_ONE : ROUTE_NOWHERE;
	/* A replay must not erase the scrollback of a terminal that attaches. */
	if (token_is_csi(token, 0, 'J') && first == 3)
		return ROUTE_ALL;
	for (size_t i = 0; i < ARRAY_SIZE(sequences); i++)
		if (token->prefix == sequences[i].prefix &&
		    token->intermediate == sequences[i].intermediate &&
		    strchr(sequences[i].finals, token->final))
			return sequences[i].route;
	return ROUTE_NOWHERE;
}

enum route route_of(const struct token *token)
{
	if (token->kind == TOKEN_CSI)
		return route_csi(token);
	if (token->kind == TOKEN_STRING)
		return route_string(token);
	if (token->kind == TOKEN_ALERT)
		return *token->bytes == '\a' ? ROUTE_ALL : ROUTE_NOWHERE;
	if (token->kind == TOKEN_TEXT)
		return ROUTE_RECORDING;
	/* ESC % changes the encoding, and ESC SP G has answers begin with C1 controls. */
	if (token->intermediate)
		return strchr("()*+#", token->bytes[1]) ? ROUTE_RECORDING : ROUTE_NOWHERE;
	if (strchr("78DEHM", token->final))
		return ROUTE_RECORDING;
	return strchr("=>c", token->final) ? ROUTE_ALL : ROUTE_NOWHERE;
}

const char *answer_to(const struct token *token, bool attended)
{
	if (is_probe(token))
		return "\033]7501;?\033\\";
	if (token_is_osc(token, OSC_CLIPBOARD) && token->body_len &&
	    token->body[token->body_len - 1] == '?')
		return "\033]52;c;\033\\";
	if (attended)
		return NULL;
	/* Programs wait for these two, which every terminal answers. */
	if (token_is_csi(token, 0, 'c') && token->params[0] == 0)
		return "\033[?62;22c";
	if (token_is_csi(token, 0, 'n') && token->params[0] == 6)
		return "\033[1;1R";
	return NULL;
}
