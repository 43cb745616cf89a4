#compdef session
# Tab completion of session(1) for zsh. The program itself says what fits.

_session() {
	local -a answer

	answer=(${(f)"$(${~words[1]} completion zsh -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})
	case $answer[1] in
	:files)
		compset -P '--[^=]#='
		_files
		;;
	:directories) _directories ;;
	:command*)
		compset -n $((${answer[1]#* } + 1))
		_normal
		;;
	*)
		answer=("${(@)${(@)answer//:/\\:}/$'\t'/:}")
		_describe argument answer
		;;
	esac
}

# The file is either loaded from fpath, as the body of _session, or sourced.
if [[ $funcstack[1] == _session ]]; then
	_session "$@"
else
	compdef _session session
fi
