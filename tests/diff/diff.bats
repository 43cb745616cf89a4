#!/usr/bin/env bats
# shellcheck disable=SC2016

load ../lib/common
load ../lib/screen

# What git can record of a tree.
files() (
	cd "$1" || exit
	find . -name .git -prune -o -type l -printf '%p -> %l\n' -o -type f -perm -u=x -printf '%p x\n' |
		LC_ALL=C sort
	find . -name .git -prune -o -type f -print0 | LC_ALL=C sort -z | xargs -0r sha1sum
)

# both SCRIPT: runs it in the session s, and directly in the copy ../direct.
both() {
	cp -a . ../direct
	agent s "$1"
	(cd ../direct && sh -ec "$1")
}

applies() {
	session diff s >../patch
	git apply --whitespace=nowarn ../patch
	same "$(files .)" "$(files ../direct)"
}

gits_diff() {
	git -C ../direct add -A
	git -C ../direct -c core.quotePath=false diff --cached --abbrev=12 "$@"
}

@test "the patch is git's own, byte for byte" {
	printf 'int f(void)\n{\n%s\n}\n' "$(seq -f '	step(%g);' 40)" >code.c
	seq 100 >moved
	seq 50 70 >edited
	printf 'no end' >open
	echo x | tee gone script 'with space' typed >/dev/null
	ln -s gone link
	git_project
	both 'sed -i "s/(5)/(five)/; /(9)/d; s/(30);/&\n\tmore();/" code.c
		mv moved moved-too; mv edited edited-too; echo more >>edited-too
		printf "still none" >open; rm gone typed; chmod +x script; echo y >"with space"
		ln -s open typed; ln -sfn open link; touch empty; echo ü >ü; echo q >"q\"	"'
	same "$(session diff s)" "$(gits_diff)"
	same "$(session diff s --name-status)" "$(gits_diff --name-status)"
}

@test "git apply gives the session's files, whatever their type, name and content" {
	mkdir dir
	seq 9 | tee dir/a file link-to-be >/dev/null
	head -c 100000 /dev/urandom >binary
	printf 'a\r\nb\r\n' >crlf
	printf '\0gone' >blob
	git_project
	both 'rm -r dir file link-to-be blob; echo now a file >dir; mkdir file; echo below >file/x
		ln -s /nowhere link-to-be; printf "\0" >>binary; printf "a\r\nB\r\n\rc" >crlf
		printf "\033[2J\342\200\256\n" >"$(printf "new\nline\033\377")"; echo x >./-dash
		printf "diff --git a/x b/x\n@@ -1 +1 @@\n" >patch-like'
	applies
	git apply --reverse --whitespace=nowarn ../patch
	same "$(git status --porcelain)" ""
}

@test "git apply takes binary patches in a SHA-256 repository" {
	printf '\0old' >blob
	git_project --object-format=sha256
	both 'printf "\0new" >blob'
	applies
}

@test "random edits survive git apply" {
	for i in $(seq 60); do seq "$i" $((i * 3)) >"f$i"; done
	git_project
	both 'for i in $(seq 60); do
		awk -v seed=$i "BEGIN { srand(seed) } { r = rand() }
			r < .1 { next } r < .2 { print \"new\" } { print }" f$i >t; mv t f$i
		case $((i % 7)) in 0) rm f$i;; 1) mv f$i g$i;; 2) truncate -s -1 f$i;; 3) chmod +x f$i;; esac
	done'
	applies
}

@test "what git cannot apply is shown, and does not break the patch" {
	mkdir dir "$HOME/.claude"
	echo build >.gitignore
	echo x | tee plain private >/dev/null
	git_project
	session run -n s --profile claude -- sh -ec 'echo y >plain; chmod 700 dir; chmod 600 private
		mkdir build empty; seq 3 | split -l 1 - build/; mkfifo pipe
		mkdir -p sub/.GIT/hooks; echo evil >sub/.GIT/hooks/pre-commit
		(for i in $(seq 21); do long=$(printf %0200d 0); mkdir $long; cd -P $long; done; echo deep >f)
		echo obey >~/.claude/CLAUDE.md; echo {} >>~/.claude/history.jsonl'
	run -0 session diff s
	says "# M dir/  (mode 755 -> 700)"
	says "# M private  (mode 644 -> 600)"
	says "# A empty/"
	says "#   A build/  (3 added)"
	says "#   A pipe"
	says "# +evil"
	says "# +deep"
	says "# +obey"
	lacks "+{}"
	session diff s | git apply
	same "$(git status --porcelain --ignored)" " M plain"
}

@test "the agent's commits come first, and their subjects cannot pose as a patch" {
	git_project
	agent s 'echo x >a; git add a; git commit -qm "diff --git a/b b/b"'
	run -0 session diff s
	says "# 1 commit"
	same "$(grep -c '^diff' <<<"$output")" 1
	session diff s | git apply
	[ -f a ]
}

@test "held changes, conflicts and merges are flagged" {
	seq 20 | tee clash calm >/dev/null
	git_project
	agent s 'sed -i 1s/^/agent/ clash calm; echo evil >.envrc'
	sed -i 1s/^/user/ clash
	sed -i 20s/^/user/ calm
	run -0 session diff s
	says "# held: A .envrc"
	says "+evil"
	says "# M clash  conflict: both changed line 1"
	says "# M calm  (merges"
}

@test "a file that the session itself ignores is still named, and --ignored shows it" {
	git_project
	agent s 'echo hidden >.gitignore; echo payload >hidden'
	run -0 session diff s
	says "#   A hidden"
	lacks "+payload"
	run -0 session diff s --ignored
	says "+payload"
}

@test "on a terminal, variation selectors cannot carry a payload unseen" {
	agent s 'printf "a\357\270\200\315\217b\n" >file'
	run -0 on_terminal 'NO_COLOR=1 PAGER=cat session diff s'
	says '+a\357\270\200\315\217b'
}

@test "on a terminal, names and content cannot hide or forge lines" {
	agent s 'printf "evil\rgood\n\033[1A\033[2K\n\342\200\256txt\n\302\233 \377\n" >"$(printf "a\033[8m\nb")"'
	run -0 on_terminal 'NO_COLOR=1 PAGER=cat session diff s'
	says '+evil\rgood'
	says '+\033[1A\033[2K'
	says '+\342\200\256txt'
	says '"b/a\033[8m\nb"'
	same "$(LC_ALL=C tr -d '[:print:]\n' <<<"$output")" ""
	run -0 on_terminal 'NO_COLOR=1 PAGER=cat session diff s --stat'
	same "$(LC_ALL=C tr -d '[:print:]\n' <<<"$output")" ""
	run -0 session diff s --color=always
	lacks $'\r'
	run -0 session diff s
	says $'evil\rgood'
}

@test "a script that hides behind a NUL is called binary, and --text shows it" {
	agent s 'printf "#\0\nevil\n" >script'
	run -0 on_terminal 'PAGER=cat session diff s'
	says "Binary, not shown"
	run -0 on_terminal 'PAGER=cat session diff s --text'
	says "+evil"
}

@test "no summary hides five deletions among two hundred additions" {
	for i in 1 2 3 4 5; do echo "old $i" >"old$i"; done
	agent s 'rm old?; seq 200 | split -l 1 - new'
	run -0 session diff s --stat
	same "$(grep -c '(deleted)' <<<"$output")" 5
	same "${lines[-1]}" " 205 files changed, 200 insertions(+), 5 deletions(-); 5 files deleted"
}

@test "a huge sparse file is named, at once, and git apply refuses to do without it" {
	git_project
	agent s 'truncate -s 1T huge'
	run -0 timeout 20 session diff s
	says "Binary files /dev/null and b/huge differ"
	run -1 git apply <<<"$output"
	run -0 on_terminal 'PAGER=cat session diff s'
	says "Too large, not shown"
}

@test "text too large to diff still applies" {
	git_project
	both 'yes line | head -c 20000000 >big'
	applies
}

@test "paths narrow the diff, and --exit-code tells whether there is one" {
	mkdir sub
	agent s 'echo 1 >sub/a; echo 2 >b'
	same "$(cd sub && session -C .. diff s --name-status -- sub)" $'A\tsub/a'
	run -1 session diff s --exit-code -- b
	run -0 session diff s --exit-code -- other
	same "$output" "session: no change matches 'other'"
}

@test "--tool gets harmless copies of both sides, which are gone afterwards" {
	echo old >a.c
	agent s 'echo new >a.c; chmod +x a.c; ln -s /etc/passwd link; echo evil >.envrc'
	mkdir ../tmp
	TMPDIR=$HOME/tmp run -0 --separate-stderr session diff s \
		--tool 'show() { echo "${2##*/} $(stat -c %A "$2") [$(cat "$1")] [$(cat "$2")]"; false; }; show'
	same "$output" "new-.envrc -rw------- [] [evil]
new-a.c -rw------- [old] [new]
new-link -rw------- [] [/etc/passwd]"
	same "$(ls -A ../tmp)" ""
	run -125 session diff s --tool no-such-viewer
	says "ended with status 127"
	run -2 session diff s --tool ''
	run -2 session diff s --tool cat --stat
}

@test "the user's git settings change neither a diff nor a merge" {
	seq 20 >a
	agent s 'sed -i "1s/^/agent/; 5s/^/agent/" a'
	sed -i 20s/^/user/ a
	before=$(session diff s)
	printf '[diff]\ncontext = 0\nnoprefix = true\n[merge]\nconflictStyle = diff3\n' >>~/.gitconfig
	same "$(session diff s)" "$before"
}

@test "-U, -w, --numstat and --name-only print what git prints" {
	seq -f 'line %g of text' 40 >a
	seq 9 >moved
	printf '\0old' >binary
	git_project
	script='sed -i "5s/line/row/; 9s/ /  /; 12d; 30s/^/\t/; 31s/of/in/" a; mv moved new; printf "\0new" >binary'
	agent s "$script"
	for options in -U0 -U1 --unified=12 -w '-w -U1' --numstat '-w --numstat' --name-only; do
		read -ra words <<<"$options"
		paths=(a new moved)
		[[ $options == *--n* ]] && paths+=(binary)
		same "$(session diff s "${words[@]}" -- "${paths[@]}" 2>/dev/null | grep -v '^#\|^index')" \
			"$(session exec s sh -c 'git add -A; git diff --cached "$@"; git reset -q' - "${words[@]}" -- "${paths[@]}" | grep -v '^index')"
	done
	run -2 session diff s -U many
	run -2 session diff s --numstat --word-diff
}

@test "-w says where it hides something, and hides nothing of a held file" {
	printf 'if user:\n    check()\n    delete()\n' >a.py
	echo 'echo rm -r data' >.envrc
	echo one >plain
	agent s 'sed -i "3s/^ *//" a.py; sed -i "s/ -r/  -r/" .envrc; echo two >plain'
	run -1 session diff s -w --exit-code -- a.py
	says "# a.py has changes of white space, which -w hides"
	lacks "delete()"
	run -0 session diff s -w
	says "+echo rm  -r data"
	lacks "plain has changes"
	run -0 session diff s -w --stat
	says "white space are not counted"
	says "a.py"
}

@test "--word-diff marks words, white space and joined lines, and a file cannot forge its marks" {
	printf '%s\n' 'the old word' same 'a b' same '// note' 'check();' same gone same >a
	agent s 'printf "%s\n" "the new word" same "a  b" same "// note check();" same same "[-run()-]" "diff --git" >a'
	same "$(session diff s --word-diff | sed 1,5d)" "$(printf ' %s\n' 'the [-old-]{+new+} word' same \
		'a[- -]{+  +}b' same '// note[-\n-]' '{+ +}check();' same '[-gone-]' same '{+[\-run()-\]+}' '{+diff --git+}')"
}

@test "paths may be globs, and one that matches nothing is named" {
	agent s 'mkdir -p src/deep "app/[id]"; touch top.c src/a.c src/a.h src/deep/b.c "app/[id]/page"'
	same "$(session diff s --name-only -- '*.c' | xargs)" 'src/a.c src/deep/b.c top.c'
	same "$(session diff s --name-only -- 'src/d*p' 'app/[id]' | xargs)" 'app/[id]/page src/deep/b.c'
	run -0 --separate-stderr session diff s --name-only -- top.c '*.py' scr
	same "$output" top.c
	# shellcheck disable=SC2154
	same "$stderr" $'session: no change matches \'*.py\'\nsession: no change matches \'scr\''
}
