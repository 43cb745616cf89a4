#!/usr/bin/env bats
# What no commit may destroy, whichever side is preferred.

load ../lib/common

# keeps PATH: preferring the session stops, names the path, and its hint works.
keeps() {
	local before content

	before=$(snapshot)
	content=$(cat "$1")
	run -1 session commit s --prefer session "${@:2}"
	says "$1"
	says "'session commit s --markers'"
	same "$(snapshot)" "$before"
	session commit s --markers "${@:2}"
	[[ $(cat "$1") == *"$content"* ]]
}

with_app() {
	mkdir app
	echo source >app/main
	printf '.env\n__pycache__\n' >.gitignore
	git_project
}

@test "--prefer session keeps a hidden file in a directory that the session replaced" {
	echo 'hide = .env' >.session.ini
	with_app
	echo KEY >app/.env
	agent s 'mv app web; ln -s web app'
	keeps app/.env
}

@test "--prefer session keeps a held file that was not approved" {
	with_app
	echo draft >app/untracked
	agent s 'rm -r app; echo file >app'
	keeps app/untracked
}

@test "--prefer session keeps what the user added to that directory" {
	with_app
	agent s 'mv app web; ln -s web app'
	echo user >app/new
	run -1 session commit s --prefer session
	same "$(cat app/new)" user
	[ ! -L app ]
}

@test "--prefer session keeps the user's new file where the session has a directory" {
	agent s 'mkdir d; echo agent >d/f'
	echo user >d
	keeps d
}

@test "--prefer session keeps a file that was left out of the session" {
	mkdir -p data "$HOME/.config/session"
	printf '[session]\ncopy-limit = 1k\n' >"$HOME/.config/session/config.ini"
	seq 9999 >data/labels
	echo data >.gitignore
	git_project
	agent s 'test ! -e data/labels; mkdir -p data; echo agent >data/labels'
	keeps data/labels --ignored
}

@test "--prefer session keeps ignored data that the user made since, but not a file that both added" {
	with_app
	agent s 'echo agent | tee .env >added'
	echo user | tee .env >added
	session commit s --prefer session -- added
	same "$(cat added)" agent
	keeps .env --ignored --allow .env
}

@test "caches make way for what replaces their directory" {
	with_app
	agent s 'rm -r app; echo file >app'
	mkdir app/__pycache__ app/empty
	touch app/__pycache__/main.pyc
	session commit s
	same "$(cat app)" file
}

@test "caches go with a directory that the session deleted, unless other files stay there" {
	mkdir lib
	echo source >lib/main
	with_app
	agent s 'rm -r app lib'
	mkdir -p app/sub/__pycache__ lib/__pycache__
	touch app/sub/__pycache__/main.pyc lib/__pycache__/main.pyc lib/mine
	session commit s
	same "$(echo * lib/*)" 'lib lib/__pycache__ lib/mine'
}

sql() {
	python3 -c 'import sqlite3, sys
print(*(row[0] for row in sqlite3.connect("app.db", isolation_level=None).execute(sys.argv[1])))' "$1"
}

# database JOURNAL_MODE: the session "s" has added a row to it.
database() {
	sql "pragma journal_mode=$1"
	sql 'create table t(who)'
	printf '*-wal\n*-shm\n*-journal\n' >.gitignore
	git_project
	agent s "python3 -c 'import sqlite3; c = sqlite3.connect(\"app.db\"); c.execute(\"insert into t values(1)\"); c.commit(); c.close()'"
}

# program STATEMENT: runs it in a program that keeps the database open, whose id is then in $!.
program() {
	background python3 -c 'import os, signal, sqlite3, sys
connection = sqlite3.connect("app.db", isolation_level=None)
connection.execute(sys.argv[1]).fetchall()
open(os.path.expanduser("~/ready"), "w")
signal.pause()' "$1"
	eventually test -e "$HOME/ready"
}

@test "a database that a program has open is a conflict until it is closed" {
	database delete
	program 'select * from t'
	same "$(session status --porcelain)" 'M C app.db'
	run -1 session commit s
	says 'a SQLite database that a program has open'
	run -1 session commit s --prefer session
	kill $!
	wait $! || true
	session commit s
	same "$(sql 'select * from t')" 1
}

@test "a database is never replaced under its log" {
	database wal
	program 'insert into t values(2)'
	kill -KILL $!
	wait $! || true
	run -1 session commit s
	says 'has a -wal file'
	run -1 session commit s --prefer session
	session commit s --markers
	[ -s app.db~session ]
	same "$(sql 'select * from t')" 2
}

@test "the session's log never lands beside another database" {
	database wal
	agent s "python3 -c 'import os, sqlite3; c = sqlite3.connect(\"app.db\"); c.execute(\"insert into t values(3)\"); c.commit(); os._exit(0)'"
	run -1 session commit s --ignored -- app.db-wal
	says 'part of a SQLite database'
	session commit s --ignored
	same "$(sql 'select * from t')" '1 3'
}

@test "an undo does not replace an open database either" {
	database delete
	session commit s
	program 'select * from t'
	run -1 session undo
	says 'a program has open'
}
