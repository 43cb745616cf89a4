#include "sandbox/tty/modes.h"

#include <string.h>

#define SAVE_CURSOR 1048

static const struct {
	unsigned number;
	bool initially;
} private_modes[] = {
	{ 1 },					    /* application cursor keys */
	{ 5 },					    /* reverse video, for a visible bell */
	{ 69 },					    /* left and right margins */
	{ 12 },					    /* the cursor blinks */
	{ 7, true },				    /* long lines wrap */
	{ 25, true },				    /* the cursor shows */
	{ 9 },	      { 1000 }, { 1002 }, { 1003 }, /* which mouse events are reported */
	{ 1005 },     { 1015 }, { 1006 }, { 1016 }, /* and how */
	{ 1004 },				    /* focus reports */
	{ 1007 },				    /* the wheel sends cursor keys */
	{ 2004 },				    /* bracketed paste */
	{ 2026 },				    /* drawing is held back */
	{ 2027 },				    /* grapheme clusters */
	{ 2031 },				    /* reports of a change of theme */
	{ 2048 },				    /* reports of a change of size */
};

static bool switches_screen(unsigned number)
{
	return number == 47 || number == 1047 || number == 1049;
}

/* Its bit in `changed`, or -1. */
static int find_private(unsigned number)
{
	for (size_t i = 0; i < ARRAY_SIZE(private_modes); i++)
		if (private_modes[i].number == number)
			return (int)i;
	return -1;
}

bool modes_are_known(const struct token *token)
{
	for (size_t i = 0; i < token->count; i++)
		if (find_private(token->params[i]) < 0 && !switches_screen(token->params[i]) &&
		    token->params[i] != SAVE_CURSOR)
			return false;
	return true;
}

static void set_private(struct modes *modes, unsigned number, bool on)
{
	int bit = find_private(number);

	if (switches_screen(number))
		modes->alternate = on;
	if (bit < 0)
		return;
	modes->changed &= ~(1U << bit);
	modes->changed |= (uint32_t)(on != private_modes[bit].initially) << bit;
}

static void follow_key_flags(struct key_flags *flags, const struct token *token)
{
	unsigned value = token->params[0], *current = &flags->at[flags->depth];

	if (token->prefix == '>') {
		flags->depth += flags->depth < ARRAY_SIZE(flags->at) - 1;
		flags->at[flags->depth] = value;
	} else if (token->prefix == '<' && (value ?: 1) > flags->depth) {
		*flags = (struct key_flags){ 0 };
	} else if (token->prefix == '<') {
		flags->depth -= value ?: 1;
	} else if (token->prefix == '=' && token->params[1] == 3) {
		*current &= ~value;
	} else if (token->prefix == '=') {
		*current = value | (token->params[1] == 2 ? *current : 0);
	}
}

void modes_follow(struct modes *modes, const struct token *token)
{
	if (token->kind == TOKEN_ESCAPE && !token->intermediate) {
		if (token->final == 'c')
			*modes = (struct modes){ 0 };
		if (strchr("=>", token->final))
			modes->keypad = token->final == '=';
	} else if (token->kind == TOKEN_ESCAPE ||
		   (token_is_csi(token, 0, token->final) && strchr("hmr", token->final))) {
		modes->styled = true;
	} else if (token_is_csi(token, '?', 'h') || token_is_csi(token, '?', 'l')) {
		for (size_t i = 0; i < token->count; i++)
			set_private(modes, token->params[i], token->final == 'h');
	} else if (token_is_csi(token, token->prefix, 'u')) {
		follow_key_flags(&modes->key_flags[modes->alternate], token);
	} else if (token_is_csi(token, '>', 'm') && (token->params[0] ?: 4) == 4) {
		modes->modify_other_keys = token->params[1];
	} else if (token->kind == TOKEN_CSI && token->intermediate == ' ' && token->final == 'q') {
		modes->cursor_style = token->params[0];
	}
}

static void add_private(uint32_t which, bool initial, struct buffer *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(private_modes); i++)
		if (which & 1U << i)
			buffer_format(out, "\033[?%u%c", private_modes[i].number,
				      private_modes[i].initially == initial ? 'h' : 'l');
}

static void push_key_flags(const struct key_flags *flags, struct buffer *out)
{
	if (flags->at[0])
		buffer_format(out, "\033[=%uu", flags->at[0]);
	for (unsigned i = 1; i <= flags->depth; i++)
		buffer_format(out, "\033[>%uu", flags->at[i]);
}

static void pop_key_flags(const struct key_flags *flags, struct buffer *out)
{
	if (flags->depth)
		buffer_format(out, "\033[<%uu", flags->depth);
	if (flags->at[0])
		buffer_add_text(out, "\033[=0u");
}

void modes_add_set(const struct modes *modes, struct buffer *out)
{
	push_key_flags(&modes->key_flags[0], out);
	if (modes->alternate) {
		buffer_add_text(out, "\033[?1049h\033[H");
		push_key_flags(&modes->key_flags[1], out);
	}
	add_private(modes->changed, false, out);
	if (modes->keypad)
		buffer_add_text(out, "\033=");
	if (modes->modify_other_keys)
		buffer_format(out, "\033[>4;%um", modes->modify_other_keys);
	if (modes->cursor_style)
		buffer_format(out, "\033[%u q", modes->cursor_style);
}

void modes_add_plain(struct buffer *out)
{
	buffer_add_text(out, "\033[m"		  /* colours */
			     "\033[4l"		  /* text overwrites */
			     "\033(B\017"	  /* letters, not lines */
			     "\0337\033[r\0338"); /* the whole screen scrolls */
}

void modes_add_reset(const struct modes *modes, struct buffer *out)
{
	static const struct modes any = {
		~0U, true, true, true, 1, 1, { { { 1 }, 8 }, { { 1 }, 8 } },
	};

	if (!modes) {
		buffer_add_text(out, "\030"); /* ends an unfinished sequence */
		modes = &any;
	}
	if (modes->alternate) {
		pop_key_flags(&modes->key_flags[1], out);
		buffer_add_text(out, "\033[?1049l");
	}
	pop_key_flags(&modes->key_flags[0], out);
	add_private(modes->changed, true, out);
	if (modes->styled)
		modes_add_plain(out);
	if (modes->keypad)
		buffer_add_text(out, "\033>");
	if (modes->modify_other_keys)
		buffer_add_text(out, "\033[>4m");
	if (modes->cursor_style)
		buffer_add_text(out, "\033[0 q");
}
