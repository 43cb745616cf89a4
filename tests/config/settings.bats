#!/usr/bin/env bats
# shellcheck disable=SC2016

load ../lib/common
load ../lib/settings

setting() {
	session config --json |
		jq -r --arg key "$1" '.settings[] | select(.key == $key and (.ignored | not)) |
			.value + " " + (.origin | sub(".*/"; ""))'
}

@test "later settings override earlier ones, and config says where each came from" {
	same "$(setting net)" 'public default'
	user_settings 'net = host' 'env = A=user B=user C=user D=user'
	same "$(setting net)" 'host config.ini:1'
	user_settings 'net = host' 'env = A=user' 'env = B=user' 'env = C=user' 'env = D=user' \
		'[project ~/project]' 'net = allow' 'env = B=section' 'env = C=section' \
		'[project ~/other]' 'env = A=other'
	same "$(setting net)" 'allow config.ini:7'
	put .session.ini 'net = none' 'env = C=project' 'env = D=project'
	session trust
	same "$(setting net)" 'none .session.ini:1'
	same "$(in_session --env D=flag 'echo $A $B $C $D')" 'user section project flag'
}

@test "the system's file comes first" {
	put ~/etc/session/config.ini 'net = none' 'gpu = yes'
	user_settings 'gpu = no'
	run -0 unshare -rm sh -c 'mount --bind ~/etc /etc && session config'
	[[ $output =~ 'net = none '\ *'# /etc/session/config.ini:1' ]]
	says 'gpu = no'
	lacks 'gpu = yes'
}

@test "config shows the mounts for a command, and no variable's value" {
	mkdir ~/data
	user_settings 'ro = ~/data' 'env = TOKEN=hunter2'
	run -0 session config claude
	[[ $output =~ read-only\ +$HOME/data\ +'# '[^$'\n']*config.ini:1 ]]
	[[ $output =~ copy-on-write\ +$HOME/.claude ]]
	says 'profile claude'
	lacks hunter2
}

@test "a mistake gives the file, the line and the nearest key, and nothing runs" {
	user_settings '# mine' 'hied = .env'
	run -125 in_session 'echo ran'
	says "config.ini:2: unknown key 'hied'"
	says "did you mean 'hide'?"
	lacks ran
}

@test "a project's file only tightens until that very content is trusted" {
	put ~/data/file secret
	put .env secret
	put .session.ini 'ro = ~/data' 'hide = .env' 'pre-run = touch ~/ran'

	run -0 in_session '! cat ~/data/file && ! cat .env'
	says "'session trust'"
	[ ! -e ~/ran ]

	run -0 session trust
	says 'pre-run = touch ~/ran'
	same "$(in_session 'cat ~/data/file')" secret
	rm ~/ran

	echo '# changed' >>.session.ini
	in_session '! cat ~/data/file'
	session trust
	session trust --revoke
	in_session '! cat ~/data/file'
	[ ! -e ~/ran ]
}

@test "trust in one project is not trust in another with the same file" {
	put .session.ini 'env = A=1'
	session trust
	put ~/other/.session.ini 'env = A=1'
	same "$(in_session 'echo "$A"')" 1
	cd ~/other
	same "$(in_session 'echo "$A"')" ''
}

@test "a project's file that is a symlink or a FIFO is refused" {
	put ~/private 'not for errors to quote'
	ln -s ~/private .session.ini
	run -125 session config
	says 'must be a regular file'
	rm .session.ini
	mkfifo .session.ini
	run -125 session config
	says 'must be a regular file'
}

@test "only listed variables pass, and an agent's key only with its profile" {
	export ANTHROPIC_API_KEY=a OPENAI_API_KEY=o GITHUB_TOKEN=g MINE_1=m LC_TIME=C
	show='echo "$ANTHROPIC_API_KEY,$OPENAI_API_KEY,$GITHUB_TOKEN,$MINE_1,$LC_TIME"'
	same "$(in_session "$show")" ,,,,C
	same "$(in_session --profile claude --env 'MINE_*' "$show")" a,,,m,C
	program ~/bin/codex "$show"
	same "$(session run --rm ~/bin/codex)" ,o,,,C
	run -125 in_session --profile clod true
	says "no profile named 'clod'"
}

@test "a project's own key comes from a file or a command, and is never stored" {
	printf 'from-the-file\r\nnotes\n' >~/key
	put ~/vault from-the-command
	user_settings '[project ~/project]' 'env-file = A=~/key' 'env-command = B=cat ~/vault'
	agent s 'test "$A,$B" = "$(echo sebz-gur-svyr,sebz-gur-pbzznaq | tr a-z n-za-m)"'
	settle
	run -1 grep -rs from-the- "$STORE" --exclude-dir='*.work'
	run -0 session config
	lacks from-the-

	rm ~/vault
	run -125 in_session 'echo ran'
	says 'config.ini:3: cannot get B'
}

@test "a project's key for an agent goes to that agent alone" {
	put ~/key made-up
	user_settings 'env-file = ANTHROPIC_API_KEY=~/key'
	same "$(in_session --profile claude 'echo $ANTHROPIC_API_KEY')" made-up
	same "$(in_session --profile codex 'echo $ANTHROPIC_API_KEY')" ''
	same "$(in_session 'echo $ANTHROPIC_API_KEY')" ''
}

@test "a setting cannot be led out of the project by a symlink there" {
	put ~/private/key secret
	ln -s ~/private data
	user_settings 'ro = data'
	run -125 in_session 'cat data/key'
	says 'leads through a symlink in the project'
	user_settings
	same "$(in_session --ro data 'cat data/key')" secret
}

@test "a user's own profile names an agent's state and its key" {
	put ~/.config/session/profiles/helper.ini 'command = helper' 'key = HELPER_KEY' '[state]' \
		'path = ~/.helper' 'hold = /config' 'keep = /chats/*'
	put ~/.helper/config old
	put ~/.helper/token secret
	program ~/bin/helper 'cd ~/.helper && test ! -e token && mkdir chats &&
		echo "$HELPER_KEY" >chats/1 && echo new >config && touch junk'

	HELPER_KEY=k session run --commit ~/bin/helper
	same "$(cat ~/.helper/{chats/1,config})" $'k\nold'
	[ ! -e ~/.helper/junk ]
}

@test "a hidden file leaves no stub, git works, and a commit leaves it alone" {
	put .gitignore .env
	put tracked one
	git_project
	put .env secret
	put web/key.pem secret
	user_settings 'hide = .env' 'hide = *.pem'

	agent s 'test ! -e .env; test ! -e web/key.pem; test -z "$(git status --porcelain)"
		echo two >tracked; git stash -q; git stash pop -q; echo mine >.env'
	session commit s --ignored
	same "$(cat .env web/key.pem tracked)" $'secret\nsecret\ntwo'
}

@test "a hidden file that git tracks does not look deleted" {
	put .env secret
	put tracked one
	git_project
	user_settings 'hide = .env'

	agent s 'test ! -e .env; test -z "$(git status --porcelain)"
		echo two >tracked; git stash -q; git stash pop -q; git commit -qam two'
	session commit s
	same "$(cat .env && git show HEAD:.env HEAD:tracked)" $'secret\nsecret\ntwo'
}

@test "hiding a file takes effect on a base that was frozen with it" {
	put .env secret
	same "$(in_session 'cat .env')" secret
	user_settings 'hide = .env'
	in_session 'test ! -e .env'
}

@test "what a held symlink points to is held" {
	put shared/notes one
	ln -s shared .claude
	put scripts/env one
	ln -s scripts/env .envrc
	agent s 'echo {} >.claude/settings.json; echo two >.envrc; echo two >shared/notes
		echo two >scripts/other'
	session commit s
	same "$(cat scripts/env shared/notes scripts/other)" $'one\none\ntwo'
	[ ! -e shared/settings.json ]
}

@test "the ssh agent is out of reach until it is asked for" {
	export SSH_AUTH_SOCK=$HOME/agent
	background ssh-agent -D -a "$SSH_AUTH_SOCK" >/dev/null
	eventually test -S "$SSH_AUTH_SOCK"
	openssl ecparam -name prime256v1 -genkey -noout | ssh-add -q -

	run -2 in_session --env SSH_AUTH_SOCK 'ssh-add -l'
	user_settings 'ssh-agent = yes'
	run -0 in_session 'ssh-add -l'
	says ECDSA
}

@test "a GPU's devices are passed only when they are asked for" {
	with_gpu='mkdir -p ~/dev/dri && touch ~/dev/dri/renderD128 ~/dev/dri/card0 &&
		mount --bind ~/dev /dev && session config'
	run -0 unshare -rm sh -c "$with_gpu"
	lacks /dev/dri
	user_settings 'gpu = yes'
	run -0 unshare -rm sh -c "$with_gpu"
	says /dev/dri/renderD128
	lacks card0
}
