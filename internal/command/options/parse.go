package options

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Parse reads a command's options. A flag beats an action input, which beats the environment, which
// beats the project's config, which beats the user's. Relative paths start from dir. The options are usable for reporting also with an error.
func Parse(name string, flags []string, env map[string]string, dir string) (*Options, error) {
	command, found := commandNamed(name)
	fallback := &Options{Command: name, Common: Common{ProjectRoot: dir, Verbosity: "summary"}}
	flags = attachGradleArgs(flags)
	jsonVariable := cmp.Or(env[InputPrefix+"JSON"], env["KMP_TEST_JSON"])
	fallback.JSON = asksForJSON(flags) || strings.EqualFold(jsonVariable, "true")
	if !found {
		var names []string
		for _, known := range Commands() {
			names = append(names, known.Name)
		}
		return fallback, result.Errorf(
			result.UnknownFlag,
			"%q is not a command.%s The commands are %s.",
			name,
			phrase.Suggest(name, names),
			strings.Join(names, ", "),
		)
	}
	// The config's place is itself an option, so there are two passes.
	o, flagsErr := command.parse(flags, layers{env: env})
	if o == nil {
		return fallback, flagsErr
	}
	o.absolute(dir)
	namesGates := o.CoverageGates != CoverageGates{}
	sources, configErr := readLayers(env, o.ProjectRoot)
	if sources.hasDefaults() {
		if o, flagsErr = command.parse(flags, sources); o == nil {
			return fallback, flagsErr
		}
		o.absolute(dir)
	}
	if o.Config = sources.config(); o.Command == "info" {
		o.Settings = sources.settings()
	}
	o.JSON, o.Redact = o.JSON || fallback.JSON, sets.Of(append(o.Redact, sources.redacted()...)...).Sorted()
	o.NamesGates = namesGates
	o.resolveSynonyms(env)
	return o, errors.Join(flagsErr, configErr, o.validate())
}

var namedFlag = regexp.MustCompile(`(unknown flag|unexpected argument) ([^\s,]+)|--[\w-]+`)

// parse goes on without each flag that is wrong, so that all are reported at once. It returns no options if it cannot.
func (c Command) parse(flags []string, from layers) (*Options, error) {
	var found problems
	for wrong := (sets.Set{}); ; {
		o, sources := &Options{Command: c.Name}, map[string]string{}
		resolve := kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
			if setting, set := from.lookUp(describe(flag)); set && !flag.Hidden && !wrong["--"+flag.Name] {
				sources["--"+setting.Flag] = setting.Source
				return setting.Value, nil
			}
			return nil, nil //nolint:nilnil // kong's way to say "no value"
		})
		_, err := c.parser(o, io.Discard, kong.Resolvers(resolve)).Parse(flags)
		if err == nil {
			return o, found.join()
		}
		problem := c.explain(err, sources)
		if wrong[problem.Flag] {
			return nil, found.join()
		}
		found, wrong[problem.Flag], flags = append(found, problem), true, without(flags, problem.Flag)
	}
}

func (c Command) explain(err error, sources map[string]string) *result.Problem {
	problem := &result.Problem{Code: result.InvalidFlagValue, Message: err.Error()}
	if named := namedFlag.FindStringSubmatch(problem.Message); named != nil {
		if problem.Flag = cmp.Or(named[2], named[0]); named[1] != "" {
			problem.Code = result.UnknownFlag
		}
	}
	if source := sources[problem.Flag]; source != "" {
		problem.Message += " (from " + source + ")"
	}
	problem.Message = strings.TrimSuffix(problem.Message, "?") + ". See kmp-test " + c.Name + " --help."
	return problem
}

// without drops a flag, and what looks like its value.
func without(flags []string, flag string) (kept []string) {
	for i, word := range flags {
		isValue := i > 0 && flags[i-1] == flag && !strings.HasPrefix(word, "--")
		if word != flag && !strings.HasPrefix(word, flag+"=") && !isValue {
			kept = append(kept, word)
		}
	}
	return kept
}

func (o *Options) absolute(dir string) {
	for _, path := range []*string{
		&o.Events, &o.Evidence, &o.HTML, &o.Badge, &o.MergedJUnit, &o.PackFile, &o.Manifest,
		&o.ProjectRoot, &o.Out, &o.History, &o.Plan, &o.ResultsDir, &o.DeviceCache, &o.File, &o.JavaHome, &o.OutputFile, &o.CaptureDir, &o.IsolatedCacheDir,
	} {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, *path)
		}
	}
}

// UnusedInputs lists the action inputs that are set and mean nothing to a command.
func UnusedInputs(command string, env map[string]string) []string {
	var unused []string
	for _, option := range All() {
		if strings.TrimSpace(env[option.InputVar]) != "" && !slices.Contains(option.Commands, command) {
			unused = append(unused, option.Flag)
		}
	}
	return unused
}

// problems collects what is wrong, so that it is all reported at once.
type problems []error

func (p *problems) add(flag, format string, args ...any) {
	*p = append(*p, result.BadFlag(flag, format, args...))
}

func (p problems) join() error { return errors.Join(p...) }
