# shellcheck shell=bash
# "ai" is an agent that can be resumed. It prints its arguments and the prompts that its
# conversation has had, and runs a prompt that starts with "!".

fake_agent() {
	mkdir -p ~/bin ~/.config/session/profiles
	cat >~/bin/ai <<-'EOF'
		#!/bin/sh
		echo "arguments: $*"
		id=$(cat /proc/sys/kernel/random/uuid) prompt=
		while [ $# -gt 0 ]; do
			case $1 in
			--load) id=$2 && shift ;;
			--model) shift ;;
			--dirs) shift 2 ;;
			--) prompt=$2 && break ;;
			-*) ;;
			*) prompt=${prompt:-$1} ;;
			esac
			shift
		done
		mkdir -p ~/.ai/chats
		[ -z "$prompt" ] || printf '%s\n' "$prompt" >>~/.ai/chats/"$id"
		echo "history: $(paste -sd'|' ~/.ai/chats/"$id")"
		case $prompt in !*) eval "${prompt#!}" ;; esac
	EOF
	chmod +x ~/bin/ai
	cat >~/.config/session/profiles/ai.ini <<-'EOF'
		command = ai
		[state]
		path = ~/.ai
		keep = /chats/*
		[resume]
		transcript = /chats/*
		arguments = --load {id}
		prompt = -- {prompt}
		headless = -p
		switch = -p -q
		list = --dirs
		drop = --load
	EOF
	PATH=~/bin:$PATH
}
