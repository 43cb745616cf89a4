#!/usr/bin/env bats
# Shows that the runs on btrfs and xfs really take the path of reflinks, and that on ext4 does not.

load ../lib/common

shares_blocks() {
	filefrag -sv "$1" | grep -q '^ *[0-9]*:.*shared'
}

@test "a base shares the project's blocks where the filesystem can, and stays as it was" {
	head -c 1M /dev/urandom >data
	before=$(sha1sum data)
	run ! shares_blocks data
	agent s 'touch other'
	case $(stat -f -c %T .) in
	btrfs | xfs) shares_blocks data ;;
	*) run ! shares_blocks data ;;
	esac
	echo user | dd of=data conv=notrunc status=none
	same "$(agent s 'sha1sum data')" "$before"
}
