#!/usr/bin/env bats
# Sessions that a release stored open whole in every later one.
#
# tests/fixtures/format-N.tar.gz is a home directory, /mnt, that the first release of format N left
# behind. It is never made again. A new format gets a new one, from leave_home().

load ../lib/common
load ../lib/apt

leave_home() {
	mkdir -p project/dir .claude
	cd project || return
	seq 9 >merged
	echo old | tee deleted dir/old >landed
	git_project --template=
	agent gone 'echo discarded >trashed'
	agent s 'sed -i s/1/agent/ merged; git commit -qam "by the agent"; echo kept >~/in-home'
	session checkpoint s first
	agent s 'rm -r deleted dir; mkdir dir; echo new >dir/new; ln -s merged link; echo new >landed
		echo run >.envrc'
	session discard gone
	session commit s -- landed
	settle
}

# What format-2.tar.gz has besides, made on a host without packages. The system base is left out.
leave_system() {
	agent system 'printf "%s\n" "Package: tool" "Status: install ok installed" |
		sudo tee /var/lib/dpkg/status; sudo rm /usr/bin/tac; sudo install -o 2 /dev/null /usr/kept'
	settle
}

# What made format-1-linked.tar.gz. Release 0.1.0 froze packages as hard links to the project's.
leave_linked_home() {
	mkdir -p project/node_modules
	cd project || return
	echo node_modules >.gitignore
	seq 9 | tee node_modules/{appended,replaced,backdated,deleted,unchanged} >node_modules/read
	git_project --template=
	agent s 'cd node_modules; sed -i s/1/agent/ appended replaced backdated unchanged; rm deleted
		git add -f appended; git commit -qm patch'
	settle
}

# in_mnt SCRIPT: runs it as this user, with the scratch home at /mnt and the helpers above.
in_mnt() {
	unshare -Urm sh -c 'mount --bind "$HOME" /mnt; exec "$@"' - \
		unshare --map-user="$(id -u)" --map-group="$(id -g)" env -C /mnt PWD=/mnt HOME=/mnt \
		STORE=/mnt/.local/state/session bash -ec "$(declare -f agent git_project settle same leave_home); $1"
}

reads_whole() {
	cd project || return
	same "$(session status s --porcelain)" $'Ah  .envrc\nD   deleted\nA   dir/new\nD   dir/old\nA   link\nM   merged\nAo  ~/in-home'
	same "$(agent s 'cat ~/in-home; ls dir; git log -1 --format=%s')" $'kept\nnew\nby the agent'
	session undo
	same "$(cat landed)" old
	session undo
	same "$(agent gone 'cat trashed')" discarded
	session rollback s first
	same "$(session status s --porcelain)" $'M   merged\nAo  ~/in-home'
	session rollback s before-rollback
	session commit s
	same "$(git log -1 --format=%s && head -n 1 link && cat landed dir/*)" $'by the agent\nagent\nnew\nnew'
	git fsck
	settle
}

keeps_edits() {
	cd project/node_modules || return
	same "$(agent s 'head -qn 1 read appended' | xargs)" '1 agent'
	touch -r backdated ~/stamp
	echo user | tee -a appended replaced backdated >>deleted
	sed -i s/9/nine/ replaced
	touch -r ~/stamp backdated
	session commit s --ignored 2>~/said && return 1
	grep -q '4 files conflict' ~/said
	session commit s --ignored -- unchanged
	same "$(head -n 1 unchanged) $(grep -lx user ./* | xargs)" \
		'agent ./appended ./backdated ./deleted ./replaced'

	# A new session has a base of its own.
	agent new true
	echo user >>./read
	same "$(agent new 'tail -n 1 read')" 9
	settle
}

unpack() {
	tar -C "$HOME" --xattrs --xattrs-include='user.*' -xpf "$BATS_TEST_DIRNAME/../fixtures/$1.tar.gz"
}

@test "a commit from a base with hard links never erases the user's edit" {
	unpack format-1-linked
	same "$(stat -c %h "$PROJECT/node_modules/read")" 2
	in_mnt "$(declare -f keeps_edits); keeps_edits"
}

has_system() {
	cd project || return
	same "$(session status system --json | jq -c .packages)" '["tool"]'
	[ -e /etc/debian_version ] || return 0
	same "$(agent system 'test ! -e /usr/bin/tac; sudo stat -c %u /usr/kept')" 2
	settle
}

@test "a store of format 1 is migrated, and opens whole" {
	unpack format-1
	same "$(cat "$STORE/format")" 1
	in_mnt "$(declare -f reads_whole); reads_whole"
	same "$(cat "$STORE/format")" 2
}

@test "a store of format 2" {
	unpack format-2
	share_system_bases
	in_mnt "$(declare -f reads_whole has_system); (reads_whole); has_system"
}

@test "a store of the present format, which has a fixture" {
	in_mnt leave_home
	[ -e "$BATS_TEST_DIRNAME/../fixtures/format-$(cat "$STORE/format").tar.gz" ]
	in_mnt "$(declare -f reads_whole); reads_whole"
}
