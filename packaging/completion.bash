# Bash completion for warpgauge. The names of commands and options are read from --help.

_warpgauge_words() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

_warpgauge_profiles() {
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -o plusdirs -f -X '!*.wgp' -- "$1")
}

# Leaving COMPREPLY empty falls back on file names.
_warpgauge() {
    local program=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]} word=$2 previous=$3
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $command:$COMP_CWORD == help:2 ]]; then
        _warpgauge_words "--help --version $("$program" --help 2>/dev/null |
            sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')" "$word"
        return
    fi
    # What follows "--" belongs to the profiled program.
    [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " == *" -- "* ]] && return
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

    case $command:$previous:$word in
    report:--format:*) _warpgauge_words "text json csv html sarif timeline patch" "$word" ;;
    diff:--format:*) _warpgauge_words "text json html" "$word" ;;
    tune:--format:*) _warpgauge_words "text json" "$word" ;;
    *:--gpu:*) _warpgauge_words "h100 h200" "$word" ;;
    *:--kernel-name-base:*) _warpgauge_words "function demangled mangled" "$word" ;;
    *:--pass:*) _warpgauge_words "cupti trace" "$word" ;;
    *:--profile-from-start:*) _warpgauge_words "on off" "$word" ;;
    *:-*:-* | *:[!-]*:-*)
        _warpgauge_words "--help $("$program" "$command" --help 2>/dev/null |
            grep -oE -- '^ +(-., )?--[a-z-]+' | grep -oE -- '--[a-z-]+')" "$word"
        ;;
    report:[!-]*:* | diff:[!-]*:* | prove:[!-]*:*) _warpgauge_profiles "$word" ;;
    prove:--kill:* | prove:--quiet:* | prove:-q:*) _warpgauge_profiles "$word" ;;
    esac
}

complete -o default -F _warpgauge warpgauge
