#include "sandbox/tty/keys.h"

#include "sandbox/tty/escape.h"

#include <string.h>
#include <sys/param.h>

#define INTERRUPT_KEY '\003'
#define SUSPEND_KEY '\032'
#define LONGEST_KEY 32

enum {
	MODIFIER_CONTROL = 4,
	MODIFIER_LOCKS = 64 | 128,
};

static bool follows(const struct key_filter *filter, const char *text)
{
	size_t len = strlen(text);

	return memcmp(filter->recent + sizeof(filter->recent) - len, text, len) == 0;
}

/* Piped output can have the terminal answer with C1 controls. E2 80 9D is a quotation mark. */
static bool begins_report(const struct key_filter *filter)
{
	return follows(filter, "\033]52;") || follows(filter, "\033]5522;") ||
	       (follows(filter, "\23552;") && !follows(filter, "\200\23552;"));
}

/* The control character for a key in kitty's protocol, or in xterm's modifyOtherKeys; or 0. */
static char encoded_control(const char *at, size_t len)
{
	AUTO(escape_reader) reader = { 0 };
	struct token token;
	unsigned code;

	if (!escape_next(&reader, &at, at + MIN(len, LONGEST_KEY), &token))
		return 0;
	if (token_is_csi(&token, 0, 'u'))
		code = token.params[0];
	else if (token_is_csi(&token, 0, '~') && token.params[0] == 27)
		code = token.params[2];
	else
		return 0;
	if (((token.params[1] - 1) & ~MODIFIER_LOCKS) != MODIFIER_CONTROL || code <= '@' ||
	    code > 'z')
		return 0;
	return (char)(code & 0x1f);
}

struct keys_seen keys_filter(struct key_filter *filter, const char *bytes, size_t len,
			     char detach_key, struct buffer *out)
{
	struct keys_seen seen = { 0 };

	for (size_t i = 0; i < len; i++) {
		char key = bytes[i];

		/* A report ends with a control. So does one that the user began by mistake. */
		if (filter->withholding && ((key >= ' ' && key <= '~') || key == '\n'))
			continue;
		if (key == '\033' && !filter->pasting)
			key = encoded_control(bytes + i, len - i);
		seen.interrupt |= key == INTERRUPT_KEY;
		seen.suspend |= key == SUSPEND_KEY;
		seen.detach = key && key == detach_key && !filter->pasting;
		if (seen.detach)
			break;
		buffer_add(out, bytes + i, 1);
		memmove(filter->recent, filter->recent + 1, sizeof(filter->recent) - 1);
		filter->recent[sizeof(filter->recent) - 1] = bytes[i];
		filter->withholding = begins_report(filter);
		if (follows(filter, "\033[200~") || follows(filter, "\033[201~"))
			filter->pasting = follows(filter, "0~");
	}
	return seen;
}
