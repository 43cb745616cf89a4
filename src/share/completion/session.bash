# shellcheck shell=bash
# Tab completion of session(1) for bash. The program itself says what fits.

# _session_reply COMPGEN_OPTION WORD
_session_reply() {
	compopt -o filenames
	mapfile -t COMPREPLY < <(compgen "$1" -- "$2")
}

# _session_command INDEX WORD: completes the command line that starts at that word.
_session_command() {
	if declare -F _command_offset >/dev/null; then
		_command_offset "$1"
	elif (($1 == COMP_CWORD)); then
		_session_reply -c "$2"
	else
		_session_reply -f "$2"
	fi
}

_session() {
	local words=() starts=(0) answer glued='' i

	# Bash splits words at "=" and ":". The program wants them whole.
	for ((i = 1; i <= COMP_CWORD; i++)); do
		if ((i > 1)) && [[ ${COMP_WORDS[i]} == [=:] || ${COMP_WORDS[i - 1]} == [=:] ]]; then
			words[-1]+=${COMP_WORDS[i]}
		else
			words+=("${COMP_WORDS[i]//\\ / }")
			starts+=("$i")
		fi
	done
	glued=${words[-1]%"${words[-1]##*[=:]}"}
	mapfile -t answer < <("${1/#\~\//$HOME/}" completion bash -- "${words[@]}" 2>/dev/null)
	case ${answer[0]-} in
	:files) _session_reply -f "$2" ;;
	:directories) _session_reply -d "$2" ;;
	:command*) _session_command "${starts[${answer[0]#* }]}" "$2" ;;
	*)
		COMPREPLY=("${answer[@]%%$'\t'*}")
		COMPREPLY=("${COMPREPLY[@]#"$glued"}")
		;;
	esac
}

complete -F _session session
