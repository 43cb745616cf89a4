#include "sandbox/tty/route.h"

#include <string.h>

#define MAX_IN_RECORDING 4096
#define MODE_PASTE_EVENTS 5522 /* pastes would have to be read from the clipboard */

static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";

static const struct {
	unsigned first, last;
	enum route route;
} commands[] = {
	{ 0, 2, ROUTE_RECORDING },   /* titles */
	{ 4, 5, ROUTE_ONE },	     /* the palette */
	{ 7, 7, ROUTE_ALL },	     /* the working directory */
	{ 8, 8, ROUTE_RECORDING },   /* links */
	{ 9, 9, ROUTE_ALL },	     /* notifications and progress */
	{ 10, 19, ROUTE_ONE },	     /* colours */
	{ 22, 22, ROUTE_ONE },	     /* the pointer's shape */
	{ 66, 66, ROUTE_RECORDING }, /* sized text */
	{ 99, 99, ROUTE_ONE },	     /* notifications */
	{ 104, 119, ROUTE_ALL },     /* colours are reset */
	{ 133, 133, ROUTE_ALL },     /* marks of prompts */
	{ 777, 777, ROUTE_ALL },     /* notifications */
	{ OSC_PROGRAM_STATUS, OSC_PROGRAM_STATUS, ROUTE_ALL },
};

/* "c;aGk=" copies. Anything else may be taken for a request to read. */
static bool only_copies(const struct token *token)
{
	const char *data = token->body + strspn(token->body, "cpqs01234567");

	return *data == ';' && data + 1 + strspn(data + 1, base64) == token->body + token->body_len;
}

static bool is_probe(const struct token *token)
{
	return token_is_osc(token, OSC_PROGRAM_STATUS) && *token->body == '?';
}

/* Other device control strings pass through tmux unread, or control the terminal remotely. */
static enum route route_dcs(const struct token *token)
{
	const char *text = token->bytes + 2;

	if ((*text == '$' || *text == '+') && text[1] == 'q')
		return ROUTE_ONE; /* asks for a setting or a capability */
	return text[strspn(text, "0123456789;")] == 'q' ? ROUTE_ALL : ROUTE_NOWHERE; /* sixels */
}

static enum route route_string(const struct token *token)
{
	if (token->prefix == 'P')
		return route_dcs(token);
	if (token_is_osc(token, OSC_CLIPBOARD))
		return only_copies(token) ? ROUTE_ONE : ROUTE_NOWHERE;
	if (token->prefix != ']' || !token->count || is_probe(token))
		return ROUTE_NOWHERE;
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (token->params[0] >= commands[i].first && token->params[0] <= commands[i].last)
			return commands[i].route == ROUTE_RECORDING && token->len > MAX_IN_RECORDING
				       ? ROUTE_ALL
				       : commands[i].route;
	return ROUTE_NOWHERE;
}

static bool has_param(const struct token *token, unsigned value)
{
	for (size_t i = 0; i < token->count; i++)
		if (token->params[i] == value)
			return true;
	return false;
}

/* These read back the title, or the screen with what other programs left on it, or print it. */
static bool reads_screen(const struct token *token)
{
	if (token_is_csi(token, 0, 't'))
		return token->params[0] == 20 || token->params[0] == 21;
	return token->final == 'i' || (token->intermediate == '*' && token->final == 'y');
}

static enum route route_csi(const struct token *token)
{
	bool sets_mode = strchr("hl", token->final);

	if (reads_screen(token) || (sets_mode && has_param(token, MODE_PASTE_EVENTS)))
		return ROUTE_NOWHERE;
	/* A replay must not erase the scrollback of a terminal that attaches. */
	if (token_is_csi(token, 0, 'J') && token->params[0] == 3)
		return ROUTE_ALL;
	if (token_is_csi(token, 0, token->final) &&
	    strchr("@ABCDEFGHIJKLMPSTXZ`abdefghlmrsu", token->final))
		return ROUTE_RECORDING;
	if (sets_mode || (token->intermediate == ' ' && token->final == 'q') ||
	    (token->intermediate == '!' && token->final == 'p') ||
	    (token->prefix != '?' && strchr("mu", token->final)))
		return ROUTE_ALL;
	return ROUTE_ONE;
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
