# shellcheck shell=bash
# Bash completion for both programs. It asks their help, so it is never out of date.

_clinicwire() {
    local program=$1 word=$2 before="${COMP_WORDS[*]:1:COMP_CWORD-1}" commands command choices
    commands=$("$program" --help | sed -nE 's/^  ([a-z]+( [a-z]+)?)  .*/\1/p')
    if [[ $word == -* ]]; then
        command=$(grep -xF -e "${COMP_WORDS[1]}" -e "${COMP_WORDS[*]:1:2}" <<<"$commands" | tail -n 1)
        # shellcheck disable=SC2086  # a command may be two words
        choices=$("$program" $command --help | grep -oE -- '^  --[a-z0-9-]+')
    else
        choices=$(awk -v noun="$before" 'noun == "" { print $1 } noun == $1 { print $2 }' <<<"$commands")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$(sort -u <<<"$choices")" -- "$word")
}

complete -o default -F _clinicwire clinicwire clinicwire-agent
