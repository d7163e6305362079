package parse

import (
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

// InputVar names the variable of an option's input.
func InputVar(flag string) string { return InputPrefix + upperCase(flag) }

// EnvVar names the variable that sets an option.
func EnvVar(flag string) string { return "KMP_TEST_" + upperCase(flag) }

func upperCase(flag string) string { return strings.ToUpper(strings.ReplaceAll(flag, "-", "_")) }

func camelCase(flag string) string {
	words := strings.Split(flag, "-")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

func optionOf(flag *kong.Flag) Option {
	option := Option{
		Flag:          flag.Name,
		Help:          flag.Help,
		Default:       flag.Default,
		ActionDefault: flag.Tag.Get("action-default"),
		Placeholder:   flag.PlaceHolder,
		InputVar:      InputVar(flag.Name),
		EnvVar:        EnvVar(flag.Name),
	}
	if !flag.Tag.Has("sources") {
		option.ConfigKey = camelCase(flag.Name)
	}
	return option
}

// Options lists the options in the order in which the commands declare them.
func (g Grammar) Options() []Option {
	var all []Option
	for _, command := range g {
		for _, flag := range command.flags() {
			if flag.Hidden {
				continue
			}
			i := slices.IndexFunc(all, func(option Option) bool { return option.Flag == flag.Name })
			if i < 0 {
				i = len(all)
				all = append(all, optionOf(flag))
			}
			all[i].Commands = append(all[i].Commands, command.Name)
		}
	}
	return all
}

// UnusedInputs lists the action's inputs that are set, and mean nothing to a command.
func (g Grammar) UnusedInputs(command string, env map[string]string) []string {
	var unused []string
	for _, option := range g.Options() {
		if strings.TrimSpace(env[option.InputVar]) != "" && !slices.Contains(option.Commands, command) {
			unused = append(unused, option.Flag)
		}
	}
	return unused
}
