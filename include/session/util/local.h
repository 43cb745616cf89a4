/* Unix sockets that keep the bounds of messages, and the descriptors that travel over them. */
#pragma once

#include <stddef.h>

/* As many as the kernel takes in one message. */
#define LOCAL_MAX_FDS 253

/* Replaces `name`. The listener does not block. */
int local_listen(int dir, const char *name);
int local_connect(int dir, const char *name);
/* To another program's socket, which keeps no bounds. */
int local_connect_stream(int dir, const char *name);

/*
 * A message starts with an array of `slots` descriptors, of which the negative ones are empty.
 * The receiver finds its own copies in the same slots. `flags` are those of send(2).
 */
int local_send(int socket, const void *message, size_t size, size_t slots, int flags);
/* -EPIPE once the peer has left, and -EMFILE if there was no room for the descriptors. */
int local_receive(int socket, void *message, size_t size, size_t slots);
