/*
 * What a program has written to btrfs counts as free space until the next transaction, which can be
 * half a minute away. Until then, only the filesystem's counters in /sys have it.
 */
#pragma once

#include <stdint.h>

/* Opens the counters of the filesystem that has `file`. Fails for any but btrfs. */
int btrfs_open_counters(int file);
/* The bytes that statvfs() does not know of yet. 0 if `counters` is negative. */
uint64_t btrfs_pending_bytes(int counters);
