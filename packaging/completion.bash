# shellcheck shell=bash
# Completion for tenace. It reads the commands and options from --help, so it fits every version.

_tenace() {
  local program=$1 word=$2 commands choices
  local typed="${COMP_WORDS[*]:1:COMP_CWORD-1}"
  commands=$("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z0-9]+( [a-z]+)?) .*/\1/p')

  local command known=
  while read -r command; do
    [[ "$typed " == "$command "* ]] && known=$command
  done <<<"$commands"

  if [[ -z $known ]]; then
    choices=$(awk -v group="$typed" 'group == "" { print $1 } group == $1 { print $2 }' <<<"$commands")
  elif [[ $word == -* ]]; then
    # shellcheck disable=SC2086 # A command can be two words.
    choices=$("$program" $known --help 2>/dev/null | sed -nE 's/^  (-[^ ]+).*/\1/p' | tr , ' ')
  elif [[ $typed == "$known" ]]; then
    choices=$("$program" dspmq 2>/dev/null | sed -nE 's/^QMNAME\(([^)]*)\).*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word" | sort -u)
}

complete -o default -F _tenace tenace
