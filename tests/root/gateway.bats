#!/usr/bin/env bats
# What the gateway holds, which only root can see. The session has an empty network around it.

load ../lib/common

@test "root's gateway is nobody, and holds no key and no descriptor of its parent's" {
	echo private >~/inherited
	mkdir -p ~/.config/session
	echo made-up-filed >~/key
	echo 'env-file = FILED=~/key' >~/.config/session/config.ini
	PASSED=made-up-passed OTHER=made-up-other background unshare --net \
		session run -n s --env PASSED -- \
		sh -c 'echo ready; exec sleep infinity' >~/out 7<~/inherited
	runner=$!
	eventually test -s ~/out
	gateway=$(pgrep --parent "$runner" --exact session-gateway)
	eventually grep -qP '^Seccomp:\t2' "/proc/$gateway/status"
	grep -qP '^Uid:(\t65534){4}$' "/proc/$gateway/status"
	grep -qP '^CapPrm:\t0+$' "/proc/$gateway/status"

	same "$(readlink "/proc/$gateway"/fd/* | grep ^/ | xargs -n1 basename | sort -u | xargs)" \
		'network.log null'
	same "$(keys_in "$runner")" 'made-up-filed made-up-other made-up-passed'
	same "$(keys_in "$gateway")" ''
}

# The made-up keys in a process's memory. A sanitizer's huge mappings are left out, and so is
# its own copy of the environment.
keys_in() {
	python3 - "$1" <<-'END'
		import re, sys
		keys = set()
		with open(f'/proc/{sys.argv[1]}/mem', 'rb') as memory:
		    for line in open(f'/proc/{sys.argv[1]}/maps'):
		        start, end = (int(number, 16) for number in line.split()[0].split('-'))
		        if ' rw-p ' in line and end - start < 64 << 20:
		            memory.seek(start)
		            found = memory.read(end - start)
		            if '[' in line or b'\0ASAN_OPTIONS=' not in found:
		                keys.update(re.findall(rb'made-up-(?:filed|other|passed)', found))
		print(*sorted(key.decode() for key in keys))
	END
}
