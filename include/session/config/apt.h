/*
 * The part of apt's and dpkg's settings that a session gets. Any word in those files may be a
 * secret, so each filter reads its format, and adds to `out` only what it knows: no comment, no
 * unknown field or option, and no line of another form. A source is left out whole unless its
 * address is a host, a port and a plain path. Any content is safe to pass.
 */
#pragma once

#include "session/util/buffer.h"

typedef void apt_filter(const struct buffer *content, struct buffer *out);

/* Sources, one on each line, as in sources.list. */
apt_filter apt_filter_list;
/* Sources, one in each paragraph, as in a file named *.sources. */
apt_filter apt_filter_sources;
/* The addresses for a source such as "mirror+file:/etc/apt/mirrors/debian.list". */
apt_filter apt_filter_mirrors;
apt_filter apt_filter_preferences;
/* OpenPGP public keys, armoured or binary. A mirror's client key is often kept beside them. */
apt_filter apt_filter_keyring;
/* As in dpkg.cfg. */
apt_filter apt_filter_dpkg_options;
