# Tab completion of session(1) for fish. The program itself says what fits.

function __session_complete
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l answer (command $words[1] completion fish -- $words[2..] "$typed" 2>/dev/null)

    switch "$answer[1]"
        case :files
            set -l option (string match --regex -- '^--[^=]*=' "$typed")
            set -l path (string replace --regex -- '^--[^=]*=' '' "$typed")
            string replace --regex -- '^' "$option" (__fish_complete_path "$path")
        case :directories
            __fish_complete_directories "$typed"
        case ':command *'
            set -l first (math (string split ' ' $answer[1])[2] + 1)
            complete --do-complete (string join ' ' -- (string escape -- $words[$first..]) "$typed")
        case '*'
            string join \n -- $answer
    end
end

complete --command session --no-files --arguments '(__session_complete)'
