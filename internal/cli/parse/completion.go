package parse

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"
)

// CompleteWord is the argument of completion with which a shell asks for the words that fit COMP_LINE.
const CompleteWord = "words"

// CompletionScript returns what bash, zsh or fish needs to ask this program, or "" for any other shell.
func CompletionScript(shell string) string {
	const ask = "kmp-test completion " + CompleteWord
	const bash = "complete -o default -C '" + ask + "' kmp-test\n"
	return map[string]string{
		"bash": bash,
		"zsh":  "autoload -Uz bashcompinit && bashcompinit\n" + bash,
		"fish": "complete -c kmp-test -a '(env COMP_LINE=(commandline -cp) " + ask + ")'\n",
	}[strings.ToLower(shell)]
}

// Complete returns the commands or flags that can end a line's last word.
func (g Grammar) Complete(line string) ([]string, error) {
	var commands []kong.Option
	for _, command := range g {
		commands = append(commands, kong.DynamicCommand(command.Name, command.Help, "", command.New()))
	}
	predictor, err := kongplete.Command(newParser(&globalFlags{}, "", commands...))
	if err != nil {
		return nil, err
	}
	words := strings.Fields(line)
	if len(words) < 2 || strings.HasSuffix(line, " ") {
		words = append(words, "")
	}
	last := len(words) - 1
	args := complete.Args{All: words[min(1, last):], Completed: words[min(1, last):last], Last: words[last]}
	if last > 1 {
		args.LastCompleted = words[last-1]
	}
	fitting := slices.DeleteFunc(predictor.Predict(args), func(word string) bool {
		return !strings.HasPrefix(word, args.Last)
	})
	slices.Sort(fitting)
	return fitting, nil
}
