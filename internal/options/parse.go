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

	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
)

// SplitCommand takes the command out of the arguments. It may follow flags.
func SplitCommand(args []string) (name string, flags []string) {
	i := slices.IndexFunc(args, func(arg string) bool { _, found := commandNamed(arg); return found })
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		i = 0
	}
	if i < 0 {
		return "", args
	}
	return args[i], slices.Delete(slices.Clone(args), i, i+1)
}

// Parse reads a command's options. A flag beats an action input, which beats the environment, which
// beats the project's config, which beats the user's. Relative paths start from dir. The options are usable for reporting also with an error.
func Parse(name string, flags []string, env map[string]string, dir string) (*Options, error) {
	command, found := commandNamed(name)
	fallback := &Options{Command: name, Common: Common{ProjectRoot: dir, Verbosity: "summary"}}
	fallback.JSON = slices.Contains(flags, "--json") || slices.Contains(flags, "--json=true") || strings.Contains(strings.Join(flags, "="), "--format=json") ||
		strings.EqualFold(cmp.Or(env[InputPrefix+"JSON"], env["KMP_TEST_JSON"]), "true")
	if !found {
		var names []string
		for _, known := range Commands() {
			names = append(names, known.Name)
		}
		return fallback, result.Errorf(result.UnknownFlag, "%q is not a command.%s The commands are %s.", name, project.Suggest(name, names), strings.Join(names, ", "))
	}
	// Gradle's arguments start with a dash, which kong would take for the next flag.
	for i := slices.Index(flags, "--gradle-args"); i >= 0 && i+1 < len(flags); i = slices.Index(flags, "--gradle-args") {
		flags = slices.Concat(flags[:i], []string{flags[i] + "=" + flags[i+1]}, flags[i+2:])
	}
	// The config's place is itself an option, so there are two passes.
	o, err := command.parse(flags, layers{env: env})
	if err != nil {
		return fallback, err
	}
	o.absolute(dir)
	o.JSON = o.JSON || fallback.JSON
	sources, err := readLayers(env, o.ProjectRoot)
	if err != nil {
		return o, err
	}
	if len(sources.project.Defaults)+len(sources.user.Defaults)+len(sources.user.JavaHome) > 0 {
		configured, err := command.parse(flags, sources)
		if err != nil {
			return o, err
		}
		o = configured
		o.absolute(dir)
	}
	if o.Config = sources.config(); o.Command == "info" {
		o.Settings = sources.settings()
	}
	o.resolveSynonyms(env)
	return o, o.validate()
}

var namedFlag = regexp.MustCompile(`--[\w-]+`)

func (c Command) parse(flags []string, from layers) (*Options, error) {
	o := &Options{Command: c.Name}
	sources := map[string]string{}
	resolve := kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		if setting, set := from.lookUp(describe(flag)); set && !flag.Hidden {
			sources["--"+setting.Flag] = setting.Source
			return setting.Value, nil
		}
		return nil, nil //nolint:nilnil // kong's way to say "no value"
	})
	_, err := c.parser(o, io.Discard, kong.Resolvers(resolve)).Parse(flags)
	if err == nil {
		return o, nil
	}
	problem := &result.Problem{Code: result.InvalidFlagValue, Flag: namedFlag.FindString(err.Error()), Message: err.Error()}
	if strings.HasPrefix(problem.Message, "unknown flag") || strings.HasPrefix(problem.Message, "unexpected argument") {
		problem.Code = result.UnknownFlag
	}
	if source := sources[problem.Flag]; source != "" {
		problem.Message += " (from " + source + ")"
	}
	problem.Message = strings.TrimSuffix(problem.Message, "?") + ". See kmp-test " + c.Name + " --help."
	return nil, problem
}

func (o *Options) absolute(dir string) {
	for _, path := range []*string{&o.ProjectRoot, &o.Out, &o.History, &o.Plan, &o.ResultsDir, &o.DeviceCache, &o.File, &o.JavaHome, &o.OutputFile, &o.CaptureDir, &o.IsolatedCacheDir} {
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
	problem := result.Errorf(result.InvalidFlagValue, flag+": "+format, args...)
	problem.Flag = flag
	*p = append(*p, problem)
}

func (p problems) join() error { return errors.Join(p...) }
