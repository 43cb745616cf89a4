#!/usr/bin/env bats
# shellcheck disable=SC2016

load ../lib/common
load ../lib/screen

setup() {
	scratch_home
	mkdir -p folder ../other
	touch 'some file'
	agent fix-login 'echo x >~/report.md; echo x >made'
	(cd ../other && agent elsewhere true)
}

# completes TYPED RESULT: the "!" shows where the cursor ended up.
completes() {
	screen_keys C-u C-l "$1" Tab '!'
	screen_shows "$2!"
}

completes_everything() {
	screen_shows "ready>"
	completes "session comm" "session commit "
	completes "session help rev" "session help review "
	completes "session diff f" "session diff fix-login "
	completes "session diff --name-s" "session diff --name-status "
	completes "session run -n f" "session run -n fix-login "
	completes "session commit --prefer p" "session commit --prefer project "
	completes "session commit --prefer=s" "session commit --prefer=session "
	completes "session commit --allow=fo" "session commit --allow=folder/"
	completes "session diff fix-login -- so" 'session diff fix-login -- some\ file '
	completes "session cp fix-login:m" "session cp fix-login:made "
	completes "session cp fix-login:made fo" "session cp fix-login:made folder/"
	completes "session -C fo" "session -C folder/"
	completes "session -C ~/other status e" "session -C ~/other status elsewhere "
	completes "session run --keep sha512s" "session run --keep sha512sum "
	completes "session exec fix-login -- sha512s" "session exec fix-login -- sha512sum "
}

@test "bash completes commands, options, values, sessions and paths" {
	echo 'PS1="ready> "; source <(session completion bash)' >~/.bashrc
	screen_start bash
	completes_everything
}

@test "zsh does, from its fpath" {
	mkdir ~/functions
	session completion zsh >~/functions/_session
	echo 'PS1="ready> "; fpath=(~/functions $fpath); autoload compinit; compinit -u -D' >~/.zshrc
	screen_start 'zsh -d'
	completes_everything
}

@test "zsh does when the script is sourced" {
	echo 'PS1="ready> "; autoload compinit; compinit -u -D; source <(session completion zsh)' >~/.zshrc
	screen_start 'zsh -d'
	screen_shows "ready>"
	completes "session diff f" "session diff fix-login "
}

@test "fish does" {
	screen_start 'fish --no-config --init-command "function fish_prompt; echo -n ready\> \"\"; end
		set fish_autosuggestion_enabled 0; session completion fish | source"'
	completes_everything
}

@test "only names that fit are offered" {
	same "$(session completion bash -- discard fix-login '')" fix-login
	same "$(session completion bash -- fork fix-login '')" ""
	same "$(session completion bash -- cp fix)" $'fix-login:~/report.md\nfix-login:made'
	same "$(session completion bash -- nonsense '')" ""
	same "$(cd / && session completion bash -- diff '')" ""
	run -2 session completion csh
}
