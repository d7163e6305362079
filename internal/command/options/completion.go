package options

import (
	"fmt"
	"slices"
	"strings"
)

// Completion returns the completion script for bash, zsh or fish, or "" for any other shell.
func Completion(shell string) string {
	var commands, cases, fish []string
	all := All()
	for _, command := range Commands() {
		var flags []string
		for _, option := range all {
			if slices.Contains(option.Commands, command.Name) {
				flags = append(flags, option.Flag)
			}
		}
		commands = append(commands, command.Name)
		cases = append(cases, fmt.Sprintf("    %s) words='--%s' ;;\n", command.Name, strings.Join(flags, " --")))
		fish = append(
			fish,
			fmt.Sprintf(
				"complete -c kmp-test -n '__fish_seen_subcommand_from %s' -l %s\n",
				command.Name,
				strings.Join(flags, " -l "),
			),
		)
	}
	bash := fmt.Sprintf(`_kmp_test() {
  local words='%s'
  [ "$COMP_CWORD" -eq 1 ] || case ${COMP_WORDS[1]} in
%s  esac
  [ "$COMP_CWORD" -eq 1 ] || [ "${COMP_WORDS[COMP_CWORD]:0:1}" = - ] || words=
  COMPREPLY=($(compgen -W "$words" -- "${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _kmp_test kmp-test
`, strings.Join(commands, " "), strings.Join(cases, ""))
	return map[string]string{
		"bash": bash,
		"zsh":  "autoload -Uz bashcompinit && bashcompinit\n" + bash,
		"fish": fmt.Sprintf("complete -c kmp-test -n __fish_use_subcommand -f -a '%s'\n%s", strings.Join(commands, " "), strings.Join(fish, "")),
	}[strings.ToLower(shell)]
}
