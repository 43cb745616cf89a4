#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2088

load ../lib/common

start_running() {
	session run -d -n s -- sh -c "$1; touch /tmp/ready; sleep 600"
	eventually session exec s test -e /tmp/ready
}

teardown() {
	session stop s 2>/dev/null || true
	scratch_cleanup
}

@test "a file or a directory comes out as cp would put it" {
	mkdir sub ~/to
	echo old >sub/old
	git_project
	agent s 'mkdir -p ~/d/e; echo a >~/d/a; echo b >~/d/e/b; chmod 755 ~/d/a; echo new >sub/new'
	session cp s:~/d/a ~/to
	session cp s:~/d/a ~/to/renamed
	session cp -r s:~/d/ ~/to
	session cp s:~/d ~/to/copy
	session cp s:~/d/e/. ~/to
	session cp -T s:~/d/e ~/to/copy
	(cd sub && session cp s:. ~/to/merged && session cp s:new s:../sub/old ~/to)
	same "$(cd ~/to && find . -type f | sort | xargs)" \
		'./a ./b ./copy/a ./copy/b ./copy/e/b ./d/a ./d/e/b ./merged/new ./merged/old ./new ./old ./renamed'
	same "$(stat -c %a ~/to/a ~/to/b | xargs) $(cat ~/to/copy/e/b)" '755 644 b'
}

@test "what the agent deleted does not come out, and what it locked does" {
	mkdir d
	touch d/gone d/stays
	agent s 'rm d/gone; echo secret >d/locked; chmod 0 d/locked d'
	session cp s:d ~/d
	chmod u+r ~/d/locked
	same "$(cd ~/d && echo * && cat locked)" $'locked stays\nsecret'
	run -125 session cp s:d/gone ~
	says "'s' has no file 'd/gone'"
}

@test "a file of the host is replaced only with --force, and nothing is copied until then" {
	mkdir ~/d
	echo mine >~/d/b
	chmod 600 ~/d/b
	agent s 'mkdir ~/d; echo a >~/d/a; echo agent >~/d/b'
	run -1 session cp s:~/d ~
	says '~/d/b'
	same "$(cat ~/d/*)" mine
	session cp --force s:~/d ~
	same "$(cat ~/d/*) $(stat -c %a ~/d/b)" $'a\nagent 600'
	session cp s:~/d ~

	mkdir ~/clash ~/clash/a
	run -1 session cp --force s:~/d/a ~/clash
	says 'another type'
}

@test "no symlink is followed, on either side" {
	mkdir ~/private ~/to
	echo secret >~/private/key
	agent s 'mkdir ~/d; ln -s ~/private ~/d/link; ln -s ~/private/key ~/key'
	session cp s:~/d s:~/key ~/to
	same "$(readlink ~/to/d/link ~/to/key | xargs)" "$HOME/private $HOME/private/key"
	run -125 session cp s:~/d/link/key ~/to/stolen
	says "behind the symlink 'd/link'"

	agent s 'rm ~/d/link ~/key; mkdir ~/d/link; echo evil | tee ~/key >~/d/link/key'
	run -1 session cp --force s:~/d ~/to
	session cp --force s:~/key ~/to
	same "$(cat ~/private/key ~/to/key)" $'secret\nevil'
}

@test "setuid bits and FIFOs stay behind, and are named" {
	agent s 'mkdir ~/d; cd ~/d; mkfifo fifo; echo x >tool; chmod 6755 tool'
	run -0 session cp s:~/d .
	says "left out 'd/fifo'"
	says "setgid bit of 'd/tool'"
	same "$(ls d) $(stat -c %a d/tool)" 'tool 755'
	run -1 session cp s:~/d/fifo .
}

@test "a directory brings nothing held unasked" {
	git_project
	agent s 'mkdir -p ~/d/.git/hooks; cd ~/d; echo a >a; echo evil | tee .envrc >.git/hooks/pre-commit'
	run -0 session cp s:~/d/. .
	says '.envrc'
	says '.git/'
	[ -e a ]
	[ ! -e .envrc ]
	[ ! -e .git/hooks/pre-commit ]
	run -1 session cp s:~/d/.git/hooks .git
	[ ! -e .git/hooks/pre-commit ]
	ln -s .git/hooks innocent
	run -1 session cp s:~/d/.git/hooks/. innocent
	[ ! -e .git/hooks/pre-commit ]
	session cp s:~/d ~/elsewhere
	same "$(ls -A ~/elsewhere)" a
	same "$(session status --porcelain)" $'Ao  ~/d/.envrc\nAo  ~/d/.git/hooks/pre-commit'

	run -0 session cp --allow .git/hooks s:~/d/. .
	says 'as you asked'
	[ -e .git/hooks/pre-commit ]
	[ ! -e .envrc ]
	run -0 session cp s:~/d/.envrc .
	says 'as you asked'
	[ -e .envrc ]
}

@test "nor does it bring a bare repository, or a new program where the host looks for one" {
	mkdir bin
	agent s 'mkdir -p ~/d/bin; cd ~/d; git init -q --bare data; echo a >a; install /dev/null bin/ls'
	PATH=$PATH:$PWD/bin run -0 session cp s:~/d/. .
	says 'data/'
	says 'bin/ls'
	same "$(find . -mindepth 1 | sort | xargs)" './a ./bin'
	session cp s:~/d/. .
	[ -x bin/ls ]
}

@test "files go into a stopped session, and leave the host alone" {
	echo old >notes
	mkdir -p ~/in/deep
	echo new >~/in/notes
	echo b >~/in/deep/b
	agent s 'exit 3' || true
	session cp ~/in/notes s:
	session cp ~/in s:~/given
	same "$(session status --porcelain)" 'M   notes'
	same "$(session list --json | jq .sessions[0].exit_status)" 3
	same "$(session exec s sh -c 'cat notes ~/given/deep/b')" $'new\nb'
	same "$(cat notes)" old
	[ ! -e ~/given ]
	run -125 session cp ~/in/notes s:/tmp
	says 'only while the session runs'
}

@test "a running session gives and takes files, in /tmp too" {
	echo old >notes
	echo new >~/new
	start_running 'cat notes; echo a >~/a; echo t >/tmp/t'
	session cp s:~/a s:/tmp/t ~
	session cp ~/new s:notes
	session cp ~/new s:/tmp
	same "$(cat ~/a ~/t && session exec s cat notes /tmp/new)" $'a\nt\nnew\nnew'
	session stop s
	same "$(session status --porcelain)" 'M   notes'
	run -125 session cp s:/tmp/t .
	says 'lasted only for its run'
}

@test "a copy into a session reaches the host neither by a symlink nor by a mount" {
	mkdir ~/shared ~/in ~/in/shared
	echo mine >~/shared/file
	echo new | tee ~/file >~/in/shared/file
	session run -n s --rw ~/shared -- ln -s ~/shared link
	run -125 session cp ~/file s:link/file
	run -125 session cp ~/file s:~/shared
	says "it is the host's"
	run -0 session cp ~/in/. s:~
	says 'left out'
	same "$(cat ~/shared/file)" mine
	session exec s sh -c 'echo control >link/file'
	same "$(cat ~/shared/file)" control

	session run -n d --direct -- true
	run -125 session cp ~/file d:
	run -125 session cp d:file ~/x
	[ ! -e file ]
}

@test "a wrong command line is explained" {
	agent s 'echo a >a; echo b >b'
	run -2 session cp a b
	run -2 session cp s:a s:b
	run -2 session cp s:a t:b .
	run -2 session cp s:a ''
	run -2 session cp s:a s:b c
	run -125 session cp s:a missing/
	run -125 session cp s:a missing/a
	run -125 session cp s:/etc/passwd .
	run ! session cp nobody:a .
	same "$(ls)" ''
	session cp s:a ./with:colon
	session cp ./with:colon s:
	session exec s test -s with:colon
}
