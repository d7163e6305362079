package parse

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/cli/compat"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Invocation is a command with all its settings.
type Invocation struct {
	Name  string
	Stage session.Stage
	// Command is nil when the flags could not be read at all.
	Command    session.Command
	Common     options.Common
	Config     options.Config
	EventsFile string
	Provenance session.Provenance
	Warnings   []result.Problem
}

// Parse reads a command's options. A flag beats an action input, which beats the environment, which beats the
// project's config, which beats the user's. Relative paths start from dir. Also with an error, the invocation has
// enough to report it.
func (g Grammar) Parse(name string, flags []string, env map[string]string, dir string) (Invocation, error) {
	flags = attachGradleArgs(flags)
	wantsJSON := asksForJSON(flags) || strings.EqualFold(cmp.Or(env[InputVar("json")], env[EnvVar("json")]), "true")
	in := Invocation{Name: name, Common: options.Common{ProjectRoot: dir, Verbosity: "summary", JSON: wantsJSON}}
	command, found := g.Named(name)
	if !found {
		return in, g.unknownCommand(name)
	}
	in.Name = command.Name
	in.Stage = command.Stage

	// The config's place is itself an option, so there are two passes.
	values, flagsErr := command.parse(flags, layers{env: env}, dir)
	if values == nil {
		return in, flagsErr
	}
	namesGates := groupOf[options.CoverageGates](values.command) != options.CoverageGates{}
	sources, configErr := readLayers(g, env, values.Common.ProjectRoot)
	if sources.hasDefaults() {
		values, flagsErr = command.parse(flags, sources, dir)
		if values == nil {
			return in, flagsErr
		}
	}

	in.Command = values.command
	in.Common = values.Common
	in.Common.JSON = in.Common.JSON || wantsJSON || values.Compat.WantsJSON()
	in.Common.Redact = sets.Of(slices.Concat([]string(in.Common.Redact), sources.redacted())...).Sorted()
	in.EventsFile = groupOf[options.Stream](values.command).Events
	in.Provenance = sources.provenance(g, in.Common.ProjectRoot)
	file := sources.joined()
	in.Config = file.resolve()
	in.Config.GatesAreDefaults = !namesGates
	in.Warnings = compat.ApplySettings(env, file.Config, &in.Config)
	return in, errors.Join(flagsErr, configErr, values.check())
}

func (g Grammar) unknownCommand(name string) error {
	var names []string
	for _, known := range g {
		names = append(names, known.Name)
	}
	const unknown = "%q is not a command.%s The commands are %s."
	return result.Errorf(result.UnknownFlag, unknown, name, phrase.Suggest(name, names), strings.Join(names, ", "))
}

// parsed is the values of one command line.
type parsed struct {
	globalFlags
	command session.Command
}

func (p *parsed) check() error {
	checker := options.Checker{Common: p.Common}
	for _, group := range slices.Concat(groupsOf(&p.globalFlags), groupsOf(p.command)) {
		if checked, has := group.(options.Checked); has {
			checked.Check(&checker)
		}
	}
	return checker.Err()
}

// parse goes on without each flag that is wrong, since kong stops at the first and all are to be reported at once.
// It returns no values when that does not help.
func (c Command) parse(flags []string, from layers, dir string) (*parsed, error) {
	var problems []error
	wrong := sets.Set{}
	for {
		values, problem := c.parseOnce(flags, from, wrong, dir)
		switch {
		case problem == nil:
			return values, errors.Join(problems...)
		case wrong[problem.Flag]:
			return nil, errors.Join(problems...)
		}
		problems = append(problems, problem)
		wrong.Add(problem.Flag)
		flags = without(flags, problem.Flag)
	}
}

// parseOnce takes no value from the layers for the flags that are known to be wrong.
func (c Command) parseOnce(flags []string, from layers, wrong sets.Set, dir string) (*parsed, *result.Problem) {
	sources := map[string]string{}
	resolve := func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		setting, isSet := from.lookUp(optionOf(flag))
		if !isSet || flag.Hidden || wrong["--"+flag.Name] {
			return nil, nil //nolint:nilnil // kong's way to say "no value"
		}
		sources["--"+flag.Name] = setting.Source
		return setting.Value, nil
	}
	values := &parsed{command: c.New()}
	parser := c.parser(&values.globalFlags, values.command, dir, kong.Resolvers(kong.ResolverFunc(resolve)))
	if _, err := parser.Parse(append([]string{c.Name}, flags...)); err != nil {
		return nil, c.explain(err, sources)
	}
	return values, nil
}

// Kong's errors name their flag only in their text.
var (
	unknownWord = regexp.MustCompile(`^(?:unknown flag|unexpected argument) ([^\s,]+)`)
	namedFlag   = regexp.MustCompile(`--[\w-]+`)
)

func (c Command) explain(err error, sources map[string]string) *result.Problem {
	message := err.Error()
	problem := &result.Problem{Code: result.InvalidFlagValue, Flag: namedFlag.FindString(message)}
	if unknown := unknownWord.FindStringSubmatch(message); unknown != nil {
		problem.Code = result.UnknownFlag
		problem.Flag = unknown[1]
	}
	if source := sources[problem.Flag]; source != "" {
		message += " (from " + source + ")"
	}
	problem.Message = strings.TrimSuffix(message, "?") + ". See kmp-test " + c.Name + " --help."
	return problem
}

// without drops a flag, and what looks like its value.
func without(flags []string, flag string) []string {
	var kept []string
	for i, word := range flags {
		isValue := i > 0 && flags[i-1] == flag && !strings.HasPrefix(word, "--")
		if word != flag && !strings.HasPrefix(word, flag+"=") && !isValue {
			kept = append(kept, word)
		}
	}
	return kept
}
