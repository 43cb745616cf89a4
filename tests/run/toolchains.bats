#!/usr/bin/env bats
# shellcheck disable=SC2016
# Tools under the home, laid out as their installers do. tests/agents builds with real ones.

load ../lib/common
load ../lib/settings

@test "an installation on PATH runs, read-only, with what lies beside its programs" {
	program ~/sdk/tool-1/bin/tool 'cat "${0%/*}/../lib/a" "${0%/*}/../VERSION"'
	put ~/sdk/tool-1/lib/a library
	put ~/sdk/tool-1/VERSION 1
	put ~/sdk/private secret
	PATH=~/sdk/tool-1/bin:$PATH
	same "$(in_session tool)" $'library\n1'
	in_session 'test ! -e ~/sdk/private && ! touch ~/sdk/tool-1/lib/a'
}

@test "a tool on PATH runs, and its token and socket are out of reach" {
	program ~/.tool/bin/tool 'cat ~/.tool/lib/a ~/.tool/share/b'
	put ~/.tool/lib/a library
	put ~/.tool/share/b data
	program ~/.flat/flat 'cat ~/.flat/libflat.so'
	put ~/.flat/libflat.so flat
	for file in .tool/{state,etc/login,bin/.env} .flat/{state,data/login}; do
		put ~/"$file" hunter2
	done
	PATH=~/.tool/bin:~/.flat:$PATH
	session run -d -n s --ro "$(command -v probe)" -- sleep infinity
	for socket in ~/.tool/{,lib/}socket; do
		background probe listen "$socket" >../listener
		eventually test -S "$socket"
		same "$(probe connect "$socket")" ok
		[[ $(session exec s probe connect "$socket") = E* ]]
	done
	run -0 session exec s sh -c 'tool; flat; grep -rs hunter[2] ~ || true'
	session stop s
	same "$output" $'library\ndata\nflat'
	same "$(in_session --ro ~/.tool 'cat ~/.tool/state')" hunter2
}

@test "a virtualenv, Go, a JDK and conda have their own parts, and no settings with secrets" {
	python3 -m venv --without-pip ~/venv
	parts=(go/{pkg/tool/a,src/a,go.env} jdk/{lib/modules,conf/security/a,release}
		conda/{lib/a,conda-meta/history,ssl/cacert.pem,etc/profile.d/conda.sh,envs/a/bin/a})
	for file in "${parts[@]}"; do
		put ~/sdk/"$file" part
	done
	for file in ../venv/pip.conf jdk/conf/jmxremote.password conda/{.condarc,{,envs/a/}conda-meta/state} \
		conda/etc/conda/activate.d/env_vars.sh; do
		put ~/sdk/"$file" hunter2
	done
	mkdir ~/sdk/{go,jdk,conda}/bin
	PATH=~/venv/bin:~/sdk/go/bin:~/sdk/jdk/bin:~/sdk/conda/bin:$PATH
	same "$(in_session "python -c 'import sys; print(sys.prefix)'; cd ~/sdk; cat ${parts[*]} | uniq
		grep -rs hunter[2] ~ || true")" "$HOME/venv"$'\npart'
}

@test "links in ~/.local/bin work, and show nothing else of ~/.local" {
	program ~/.local/share/claude/versions/2 'echo native'
	program ~/.local/share/pipx/venvs/lint/bin/lint 'cat "$(dirname "$(realpath "$0")")/../lib/a"'
	put ~/.local/share/pipx/venvs/lint/lib/a linted
	put ~/.local/share/keyrings/login secret
	mkdir ~/.local/{bin,lib}
	ln -s ../share/claude/versions/2 ~/.local/bin/native
	ln -s lint ~/.local/share/pipx/venvs/current
	ln -s ~/.local/share/pipx/venvs/current/bin/lint ~/.local/bin/lint
	ln -s ../share/keyrings/login ~/.local/bin/no-program
	PATH=~/.local/bin:$PATH
	same "$(in_session 'native; lint')" $'native\nlinted'
	in_session 'test ! -e ~/.local/share/keyrings -a ! -e ~/.local/state/session'
}

@test "the home, ~/.local or a checkout is not shown for being on PATH" {
	program ~/tool 'echo ran'
	put ~/.ssh/key secret
	put ~/.local/share/private secret
	program ~/src/other/bin/other 'echo other'
	put ~/src/other/lib/a library
	put ~/src/other/.env secret
	mkdir ~/src/other/.git
	PATH=$HOME:~/.local:~/.local/share:~/src/other/bin:$PATH
	same "$(in_session 'other; grep -rs secret ~ || true')" other
	same "$(session run --rm tool)" ran
}

@test "a directory that is on PATH through a symlink works" {
	program ~/.local/share/fnm/versions/20/bin/tool 'echo ran'
	mkdir "$BATS_TEST_TMPDIR/shells"
	ln -s ~/.local/share/fnm/versions/20 "$BATS_TEST_TMPDIR/shells/1"
	PATH=$BATS_TEST_TMPDIR/shells/1/bin:$PATH
	same "$(in_session tool)" ran
}

@test "a project's symlinks and scripts show nothing private" {
	program ~/private/job 'echo secret'
	program ~/python/bin/python 'echo ran'
	ln -s ~/private bin
	ln -s ~/private/job linked
	put script "#!$HOME/private/job"
	chmod +x script
	ln -s ~/python/bin/python python
	ln -s project ~/alias
	export PATH=./bin:~/alias/bin:$PATH JAVA_HOME=$PROJECT/bin GOMODCACHE=$PROJECT/bin
	for command in true ./linked ./script; do
		run -0 session config $command
		lacks "$HOME/private"
		lacks "$PROJECT/bin"
	done
	in_session 'test ! -e ~/private'
	same "$(session run --rm ./python)" ran
	run -0 session config ~/private/job
	says "$HOME/private"
}

@test "the command's package and interpreter are found wherever they are" {
	program ~/runtime/bin/interpret 'cat "$(dirname "$(realpath "$1")")/../dependency/a"'
	put ~/apps/node_modules/app/main '#!/usr/bin/env -S interpret'
	put ~/apps/node_modules/dependency/a found
	chmod +x ~/apps/node_modules/app/main
	ln -s apps/node_modules/app/main ~/app
	user_settings 'toolchains = no'
	PATH=~/runtime/bin:$PATH
	same "$(session run --rm ~/app)" found
	in_session 'test ! -e ~/runtime -a ! -e ~/apps'
}

@test "version managers' shims reach their versions" {
	program ~/.pyenv/shims/snake 'exec ~/.pyenv/versions/3/bin/snake'
	program ~/.pyenv/versions/3/bin/snake 'echo pyenv'
	program ~/.local/share/mise/shims/gem 'exec ~/.local/share/mise/installs/gem/1/gem'
	program ~/.local/share/mise/installs/gem/1/gem 'echo mise'
	program ~/.cargo/bin/crab 'exec ~/.rustup/toolchains/$(cut -d= -f2 ~/.rustup/settings.toml)/bin/crab'
	program ~/.rustup/toolchains/stable/bin/crab 'echo rustup'
	put ~/.rustup/settings.toml default_toolchain=stable
	PATH=~/.pyenv/shims:~/.local/share/mise/shims:~/.cargo/bin:$PATH
	same "$(in_session 'snake; gem; crab')" $'pyenv\nmise\nrustup'
}

@test "caches are warm and writable, and never committed" {
	put ~/.npm/_cacache/a warm
	put ~/.cargo/registry/a warm
	put ~/go/pkg/mod/a warm
	touch go.mod
	before=$(snapshot ~/.npm && snapshot ~/.cargo && snapshot ~/go)
	agent s 'for cache in .npm/_cacache .cargo/registry go/pkg/mod; do
			grep -q warm ~/$cache/a; echo changed >~/$cache/a; touch ~/$cache/b
		done; touch ~/.cargo/.package-cache ~/.npm/log file'
	agent s 'grep -q changed ~/go/pkg/mod/a'
	session commit s --ignored
	same "$(snapshot ~/.npm && snapshot ~/.cargo && snapshot ~/go)" "$before"
}

@test "version managers and uvx install beside what they have, in the session alone" {
	dirs=(.nvm/versions/node .rustup/toolchains .local/share/{mise/installs,uv/{tools,python}} .pyenv/versions)
	for dir in "${dirs[@]}"; do
		put ~/"$dir"/old/a old
	done
	put ~/.nvm/versions/node/old/etc/npmrc registry=https://mirror.test/ _authToken=hunter2
	agent s "for dir in ${dirs[*]}"'; do
			cd ~/$dir; test -s old/a; touch .lock; mkdir new; echo new >new/a
		done
		cd ~/.rustup; mkdir -p tmp/a; echo new >tmp/a/a; node -e "fs.renameSync(\"tmp/a\", \"toolchains/a\")"
		test "$(cat ~/.nvm/versions/node/old/etc/npmrc)" = registry=https://mirror.test/
		touch '"$PROJECT/file"
	agent s 'test -s ~/.rustup/toolchains/new/a'
	run -0 session status s
	lacks 'outside the project'
	session commit s
	same "$(find ~/.nvm ~/.rustup ~/.local/share ~/.pyenv -name new)" ''
	run ! session status s
}

@test "the caches of builds, hooks and browsers are warm, without the browsers' profiles" {
	caches=(.npm/_npx .cache/{go-build,ccache,pypoetry,pre-commit,puppeteer,Cypress})
	for cache in "${caches[@]}" .cache/ms-playwright/chromium_headless_shell-1; do
		put ~/"$cache"/a/a warm
	done
	put ~/.cache/ms-playwright/mcp-chromium-1/Cookies hunter2
	touch go.mod Makefile poetry.lock .pre-commit-config.yaml
	run -0 in_session "cd; for cache in ${caches[*]}"'; do echo more >>$cache/a/a; done; grep -rh . .npm .cache'
	same "$(grep -c warm <<<"$output")" 8
	lacks hunter2
	same "$(grep -rl more ~/.npm ~/.cache)" ''
}

@test "a virtualenv runs the Python of a conda environment that is not active, and nothing else" {
	program ~/conda/envs/a/bin/python3 'cat ~/conda/envs/a/lib/python3/os.py'
	put ~/conda/envs/a/lib/python3/os.py ran
	program ~/private/bin/python true
	mkdir -p ~/conda/envs/a/conda-meta {.,}venv/bin
	ln -s python3 ~/conda/envs/a/bin/python
	ln -s ~/conda/envs/a/bin/python .venv/bin/python
	ln -s ~/private/bin/python venv/bin/python
	same "$(in_session '.venv/bin/python; test ! -e ~/private')" ran
}

@test "an .envrc works if the user has allowed it" {
	put .envrc 'export MODE=dev'
	run ! in_session 'direnv exec . printenv MODE'
	direnv allow
	same "$(in_session 'direnv exec . printenv MODE')" dev
	in_session 'echo : >>.envrc; direnv allow'
}

@test "functions and git's aliases work as outside, and what they lose is named" {
	put ~/.bashrc 'sources() { local ext=ts; echo "*.$ext"; }' 'export DB=hunter2 PASSED=hunter3'
	git config --global alias.base '!f() { echo ${1:-main}; }; f'
	git config --global alias.db '!DB=hunter2 sql'
	run -0 --separate-stderr in_session '. ~/.bashrc; sources; git base'
	same "$output" $'*.ts\nmain'
	user_settings 'env = PASSED'
	run -0 session config
	says '.bashrc lacks the values for DB'
	says "git's config lacks alias.db"
	lacks 'DB, PASSED'
	eval "$(grep -o "git config --global --add session.share 'alias.db'" <<<"$output")"
	in_session 'git config alias.db'
}

@test "with every cache and agent in the home, a session stays under 256 KB" {
	mkdir -p ~/{.claude,.codex,.gemini,.npm/_cacache,.cargo/{registry,git},go/pkg/mod} \
		~/{.m2/repository,.gradle/wrapper,.cache/{pip,uv,yarn},.bun/install/cache}
	for name in .profile .bashrc .zshrc .npmrc .claude.json; do
		put ~/$name '{"a": true}'
	done
	put ~/.m2/repository/a warm
	touch pom.xml
	git_project
	agent first true
	settle
	before=$(du -sk "$STORE" | cut -f1)
	agent second 'test -e ~/.m2/repository/a'
	settle
	(($(du -sk "$STORE" | cut -f1) - before < 256))
}

@test "tokens beside the tools stay hidden, and the rest of their set-up works" {
	program ~/.cargo/bin/crab true
	put ~/.cargo/credentials.toml 'token = "secret"'
	put ~/.cargo/config.toml '[registry]' 'token = "secret"' '[build]' 'jobs = 3'
	put ~/.npmrc 'save-exact=true' '//mirror.example/:_authToken=secret'
	put ~/.git-credentials https://me:secret@example.com
	put ~/.config/git/credentials https://me:secret@example.com
	put ~/.nvm/versions/node/v1/etc/npmrc _authToken=secret
	put ~/.netrc 'password secret'
	put ~/.bashrc 'alias hello="echo hello"' 'if true; then export GH_TOKEN="secret"; fi'
	git config --global url.https://me:secret@example.com/.insteadOf https://example.com/
	git config --global http.extraHeader 'Authorization: secret'
	PATH=~/.cargo/bin:$PATH

	run -0 in_session 'grep -rs secret ~ || true; cat ~/.npmrc ~/.cargo/config.toml; bash -ic hello'
	lacks secret
	says save-exact=true
	says 'jobs = 3'
	says hello
}

@test "git knows the user, through includes, and does not sign" {
	put ~/dotfiles/work.inc '[user]' 'email = work@example.com' '[core]' 'excludesFile = ~/.ignored'
	put ~/.ignored '*.swp'
	git config --global 'includeIf.gitdir:/tmp/.path' dotfiles/work.inc
	git config --global commit.gpgSign true
	git config --global core.autocrlf input
	same "$(in_session 'git init -q /tmp/new; cd /tmp/new; touch a a.swp; git add .; git commit -qm a
		git log --format="%an %ae"; git ls-files; git config core.autocrlf')" \
		$'Tester work@example.com\na\ninput'
}

@test "a resumed session's home is never written through the agent's symlinks" {
	put ~/.bashrc mine
	put ~/victim/file mine
	agent s 'ln -sf ~/victim/file ~/.bashrc; ln -sf ~/victim/file ~/.claude.json
		ln -s ~/victim ~/.codex; ln -s ~/victim ~/.npm'
	put ~/.claude.json '{"a": true}'
	mkdir -p ~/.npm/_cacache
	before=$(snapshot ~/victim)
	session run -n s --profile codex true
	session run -n s --profile claude true
	same "$(snapshot ~/victim)" "$before"
}
