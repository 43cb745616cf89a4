/* A session's network as the sandbox sees it: a namespace whose only way out is the gateway. */
#pragma once

#include "session/util/error.h"

/*
 * Sets up the caller's new, empty network namespace, over which the caller must still have
 * capabilities. `link` is from a struct gateway, and the caller closes it afterwards. With -1, the
 * namespace gets only loopback. It opens no file, so it does not depend on the mounts.
 */
int net_enter(int link, struct error *err);

/*
 * The sandbox's /etc/resolv.conf where there is a gateway. Its /etc/hosts should name only loopback
 * (hosts.h), and it needs no proxy variables: the gateway follows the host's.
 */
#define NET_RESOLVER "127.0.0.53"
#define NET_RESOLV_CONF "nameserver " NET_RESOLVER "\nsearch .\noptions timeout:15 attempts:2\n"
