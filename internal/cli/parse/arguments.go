package parse

import (
	"slices"
	"strings"
)

// Arguments is a command line, taken apart far enough to say what is asked for.
type Arguments struct {
	// Command is "" when there is none. It is not checked.
	Command string
	// Flags is every other argument, in order.
	Flags []string
	// Help and Version ask for those in place of the command. AllFlags is the help's form, and JSON the version's.
	Help, AllFlags, Version, JSON bool
}

// Split finds the command, which may follow flags. A flag's value is never taken for the command or for a request.
func (g Grammar) Split(args []string) Arguments {
	mayAsk := slices.ContainsFunc(args, func(arg string) bool { return isHelp(arg) || arg == "--version" })
	// Learning which flags take a value builds every command's parser, which would slow each merge down.
	if len(args) > 0 && !isFlag(args[0]) && !mayAsk {
		return Arguments{Command: args[0], Flags: args[1:]}
	}
	split := Arguments{Flags: args}
	takesValue := g.flagsWithValue()
	var words []int
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case takesValue[arg]:
			i++
		case isHelp(arg):
			split.Help = true
			split.AllFlags = split.AllFlags || arg == "--help-all"
		case arg == "--version":
			split.Version = true
		case arg == "--json":
			split.JSON = true
		case !isFlag(arg):
			words = append(words, i)
		}
	}
	if len(words) > 0 {
		i := g.findCommand(args, words)
		split.Command = args[i]
		split.Flags = slices.Concat(args[:i], args[i+1:])
	}
	return split
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") }

func isHelp(arg string) bool { return arg == "--help" || arg == "-h" || arg == "--help-all" }

// findCommand picks among the indexes of the arguments that are neither a flag nor a known flag's value.
func (g Grammar) findCommand(args []string, words []int) int {
	if words[0] == 0 {
		return 0
	}
	// The first word can be the value of a misspelt flag, which the command will then name.
	for _, i := range words {
		if _, found := g.Named(args[i]); found {
			return i
		}
	}
	return words[0]
}

// flagsWithValue covers every command, since the command is not known yet.
func (g Grammar) flagsWithValue() map[string]bool {
	takesValue := map[string]bool{}
	for _, command := range g {
		for _, flag := range command.flags() {
			for _, name := range append([]string{flag.Name}, flag.Aliases...) {
				takesValue["--"+name] = !flag.IsBool()
			}
		}
	}
	return takesValue
}

// attachGradleArgs joins --gradle-args to its value, which starts with a dash and would pass for the next flag.
func attachGradleArgs(flags []string) []string {
	var attached []string
	for i := 0; i < len(flags); i++ {
		flag := flags[i]
		if flag == "--gradle-args" && i+1 < len(flags) {
			i++
			flag += "=" + flags[i]
		}
		attached = append(attached, flag)
	}
	return attached
}

// asksForJSON also works on flags that do not parse, whose errors must come in the form that was asked for.
func asksForJSON(flags []string) bool {
	for i, flag := range flags {
		if flag == "--format" && i+1 < len(flags) {
			flag += "=" + flags[i+1]
		}
		if flag == "--json" || flag == "--json=true" || flag == "--format=json" {
			return true
		}
	}
	return false
}
