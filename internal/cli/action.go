package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/cli/action"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// defaultCommand is what the action does without a command.
const defaultCommand = "parallel"

// ActionMain is what action.yml starts. A composite action moves artifacts and caches only through
// other actions, so it is started twice: with "prepare", to say what they should move, and then to work.
// With other arguments, as a container gets them, it is the command line.
func ActionMain(host Host) int { return withCheckedOutput(host, actionStepOrCommandLine) }

func actionStepOrCommandLine(ctx context.Context, host Host) int {
	if len(host.Args) > 0 && host.Args[0] != "prepare" {
		return commandLine(ctx, host)
	}
	env := proc.ParseEnv(host.Environ)
	typed, words, _ := strings.Cut(strings.TrimSpace(env[action.CommandVar]), " ")
	name := cmp.Or(strings.ToLower(typed), defaultCommand)
	command, _ := Commands().Named(name) // the call reports an unknown one
	step := action.NewStep(env, project.HostOf(host.OS, host.Arch), command.Stage)
	if slices.Equal(host.Args, []string{"prepare"}) {
		return reportOnStderr(
			host,
			&result.Result{Errors: result.Problems(step.Prepare(actions.New(host.Stdout, env)))},
		)
	}

	c := call{
		Host:           host,
		command:        name,
		flags:          strings.Fields(words),
		env:            env.With(step.Defaults()),
		earlierJobs:    step.EarlierJobs(),
		testsEveryType: typed == "",
	}
	for _, input := range Commands().UnusedInputs(name, env) {
		const unused = "The input %s does nothing for the command %s. docs/reference.md says which command takes it."
		c.warnings = append(c.warnings, *result.Errorf(result.InputUnused, unused, input, name))
	}
	exitCode := c.run(ctx)
	if exitCode != 0 {
		if err := step.AfterFailure(); err != nil {
			fmt.Fprintln(host.Stderr, "kmp-test:", err)
		}
	}
	return exitCode
}
