# shellcheck shell=bash
# Repositories in tests. Needs common.bash.

# A repository whose files "a" and "b" have nine lines each.
# shellcheck disable=SC2120
two_files() {
	seq 9 >a
	seq 9 >b
	git_project "$@"
}

# commit_edit FILE LINE TEXT: a script that replaces a line and commits it, with TEXT for a subject.
commit_edit() {
	echo "sed -i '$2s/.*/$3/' $1; git commit -qm '$3' $1"
}

user_commits() {
	sh -ec "$(commit_edit "$@")"
}

# subjects [REVISION...]: on one line, the newest first.
subjects() {
	git log --topo-order --format=%s "$@" | xargs
}

# git_status [OPTION...]: on one line, with "_" for the blank in a column.
git_status() {
	git status --porcelain "$@" | sed -E 's/^ /_/; s/^(.) /\1_/' | xargs
}

# All that a commit may change: HEAD, refs, index and files.
git_state() {
	git symbolic-ref -q HEAD || git rev-parse HEAD
	git for-each-ref
	git ls-files --stage -v
	find . -name .git -prune -o -type f -print0 | LC_ALL=C sort -z | xargs -0r sha1sum
}

# sound: git finds no fault, and no lock is left.
sound() {
	git fsck --strict --no-dangling
	same "$(find "$(git rev-parse --git-common-dir)" -name '*.lock')" ''
}

# Puts a git that knows reftables on PATH, or skips the test.
need_new_git() {
	PATH=${SESSION_TEST_NEW_GIT:+$SESSION_TEST_NEW_GIT:}$PATH
	git init -q --ref-format=reftable "$BATS_TEST_TMPDIR/trial" 2>/dev/null ||
		skip "needs git 2.45, whose directory SESSION_TEST_NEW_GIT can name"
}

# Makes the project a repository with the submodule "lib", which is on its branch main.
with_submodule() {
	git config --global protocol.file.allow always
	mkdir "$HOME/upstream"
	(cd "$HOME/upstream" && two_files)
	two_files
	git submodule -q add "$HOME/upstream" lib
	git commit -qm lib
}
