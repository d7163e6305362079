package parse

import (
	"fmt"
	"io"
	"slices"

	"github.com/alecthomas/kong"
)

const helpColumns = 120

// Usage writes the program's help. The caller's writer keeps any error.
func (g Grammar) Usage(out io.Writer) {
	fmt.Fprint(out, "Usage: kmp-test COMMAND [flags]\n\nTests Kotlin Multiplatform and Android Gradle projects.\n\n")
	fmt.Fprintln(out, "Commands:")
	for _, command := range g {
		fmt.Fprintf(out, "  %-12s%s\n", command.Name, command.Help)
	}
	fmt.Fprintf(out, "  %-12s%s\n", "completion", "Print the completion script for bash, zsh or fish.")
	fmt.Fprintln(out, "\nRun kmp-test COMMAND --help for its everyday flags, or --help-all for every one.")
}

// Usage writes a command's help, with its everyday flags or with all. The caller's writer keeps any error.
func (c Command) Usage(out io.Writer, all bool) {
	parser := c.parser(&globalFlags{}, c.New(), "",
		kong.Writers(out, out), kong.ConfigureHelp(kong.HelpOptions{WrapUpperBound: helpColumns}))
	model := parser.Model
	hidden := 0
	for _, flag := range slices.Concat(model.Children[0].Flags, model.Flags) {
		if !all && !flag.Hidden && !flag.Tag.Has("everyday") {
			flag.Hidden = true
			hidden++
		}
	}
	// Kong prints the program's flags first, and a command's own matter more.
	model.Children[0].Flags = append(model.Children[0].Flags, model.Flags...)
	model.Flags = nil
	context, _ := kong.Trace(parser, []string{c.Name}) // that is the parser's one command
	_ = context.PrintUsage(false)
	fmt.Fprintf(out, "\nExample:\n  kmp-test %s %s\n", c.Name, c.Example)
	if hidden > 0 {
		fmt.Fprintf(out, "\nkmp-test %s --help-all lists %d more flags.\n", c.Name, hidden)
	}
}
