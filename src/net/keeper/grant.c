#include "net/keeper/grant.h"

#include <sys/socket.h>

void kept_key_release(struct kept_key *key)
{
	free(key->name);
	free(key->placeholder);
	free(key->value);
	free(key->header);
	scope_release(&key->scope);
}

void kept_keys_release(struct kept_keys *keys)
{
	list_each (key, keys)
		kept_key_release(key);
	free(take(keys).at);
}

void grant_write_key(const struct kept_key *key, struct buffer *out)
{
	record_row(out, "key");
	record_text(out, key->name);
	record_text(out, key->placeholder);
	record_text(out, key->value);
	record_text(out, key->header ?: "");
	record_number(out, key->automatic);
	list_each (rule, &key->scope)
		record_text(out, rule->text);
}

void grant_read_key(struct kept_key *key, struct record *record)
{
	key->name = xstrdup(record_get_text(record));
	key->placeholder = xstrdup(record_get_text(record));
	key->value = xstrdup(record_get_text(record));
	key->header = xstrdup(record_get_text(record));
	key->automatic = record_get_number(record);
	while (record_has_field(record))
		if (scope_add(&key->scope, record_get_text(record)))
			record->damaged = true;
}

int grant_send(int fd, struct buffer *record)
{
	record_end(record);
	if (record->len > GRANT_MAX)
		return -EMSGSIZE;
	return send(fd, record->data, record->len, MSG_NOSIGNAL) < 0 ? or_errno(-1) : 0;
}

int grant_receive(int fd, struct record *record, int flags)
{
	AUTO(buffer) bytes = { 0 };
	int len;

	/* A peer that left something unread causes one reset, ahead of its last words. */
	do
		len = or_errno(recv(fd, buffer_reserve(&bytes, GRANT_MAX), GRANT_MAX, flags));
	while (len == -EINTR || len == -ECONNRESET);
	if (len <= 0)
		return len ?: -EPIPE;
	buffer_resize(&bytes, len);
	return record_parse(record, &bytes);
}
