/*
 * What a run and the keeper say to each other. Each packet is a record. The run sends a row "key"
 * for each key. The keeper answers with a row "placeholder" for each, and a row "certificates"; or,
 * at any time, with a row "error".
 */
#pragma once

#include "session/net/keeper.h"
#include "session/util/record.h"

#define GRANT_MAX (128 << 10)

void grant_write_key(const struct kept_key *key, struct buffer *out);
/* Reads the fields of a row "key". */
void grant_read_key(struct kept_key *key, struct record *record);
/* Ends the record, and sends it. */
int grant_send(int fd, struct buffer *record);
/* -EPIPE once the peer has left. */
int grant_receive(int fd, struct record *record, int flags);

/* The keeper's process, which takes over both sockets. */
_Noreturn void keeper_main(int listener, int link, const struct buffer *roots,
			   const struct trust_files *files);
