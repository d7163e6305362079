package options

import (
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// InputPrefix starts the variables through which action.yml passes inputs. It has a prefix of its
// own, so that an empty input cannot blank a variable that the user has set.
const InputPrefix = "KMP_TEST_INPUT_"

// Option is an option, with its names in each place.
type Option struct {
	Flag, Help, Default, ActionDefault, Placeholder string
	// ConfigKey is "" for an option that the config cannot set.
	InputVar, EnvVar, ConfigKey string
	Commands                    []string
}

// All lists the options in the order in which the commands declare them.
func All() []Option {
	var all []Option
	for _, command := range Commands() {
		for _, flag := range command.parser(&Options{}, io.Discard).Model.Flags {
			if flag.Hidden {
				continue
			}
			i := slices.IndexFunc(all, func(o Option) bool { return o.Flag == flag.Name })
			if i < 0 {
				i, all = len(all), append(all, describe(flag))
			}
			all[i].Commands = append(all[i].Commands, command.Name)
		}
	}
	return all
}

func describe(flag *kong.Flag) Option {
	upper := strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
	option := Option{
		Flag:          flag.Name,
		Help:          flag.Help,
		Default:       flag.Default,
		ActionDefault: flag.Tag.Get("action-default"),
		Placeholder:   flag.PlaceHolder,
		InputVar:      InputPrefix + upper,
		EnvVar:        "KMP_TEST_" + upper,
	}
	if !flag.Tag.Has("sources") {
		for i, word := range strings.Split(flag.Name, "-") {
			if i > 0 {
				word = strings.ToUpper(word[:1]) + word[1:]
			}
			option.ConfigKey += word
		}
	}
	return option
}

// parser uses no env tags: with them kong would let the config beat the environment.
func (c Command) parser(into *Options, out io.Writer, more ...kong.Option) *kong.Kong {
	settings := []kong.Option{
		kong.Name("kmp-test " + c.Name),
		kong.Description(c.Help),
		kong.Writers(out, out),
		kong.NoDefaultHelp(),
		kong.ConfigureHelp(kong.HelpOptions{WrapUpperBound: 120}),
	}
	var root any = &struct{}{}
	for _, group := range append(c.groups(into), &into.Common) {
		if group == &into.Pack { // kong takes arguments only from its root
			root = group
		} else {
			settings = append(settings, kong.Embed(group))
		}
	}
	return kong.Must(root, append(settings, more...)...)
}

// Usage writes the help of a command, or of the program when name is none.
func Usage(out io.Writer, name string) {
	if command, found := commandNamed(name); found {
		context, _ := kong.Trace(command.parser(&Options{}, out), nil) // there is no argument to be wrong
		_ = context.PrintUsage(false)                                  // the caller's writer keeps the error
		_, _ = io.WriteString(out, "\nExample:\n  kmp-test "+command.Name+" "+command.Example+"\n")
		return
	}
	text := "Usage: kmp-test COMMAND [flags]\n\nTests Kotlin Multiplatform and Android Gradle projects.\n\nCommands:\n"
	for _, command := range Commands() {
		text += "  " + command.Name + strings.Repeat(" ", 12-len(command.Name)) + command.Help + "\n"
	}
	_, _ = io.WriteString(
		out,
		text+"  completion  Print the completion script for bash, zsh or fish.\n\nRun kmp-test COMMAND --help for its flags.\n",
	)
}
