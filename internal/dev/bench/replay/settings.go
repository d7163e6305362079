package replay

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// The ways to test a pull request.
const (
	plainWay    = "plain"
	oursWay     = "ours"
	noSkipWay   = "ours-no-skip"
	workflowWay = "workflow"
)

const usage = `make bench ONLY=replay REPO=path-or-url [COMMITS=12] [HEAD=ref] [ROOT=subfolder] [SETUP=script] ` +
	`[TASKS="plain Gradle's tasks"] [FLAGS="kmp-test's flags"] [WAYS=ours,ours-no-skip,workflow] ` +
	`[RATE=megabytes-a-second] [RESULTS=folder]`

type settings struct {
	repo, head string
	commits    int
	// root is the build's folder within the repository.
	root string
	// setup is a program that edits each commit so that it builds here, or "".
	setup        string
	tasks, flags []string
	// ways starts with plain, which the others are compared with.
	ways               []string
	megabytesPerSecond int
	results            string
}

func readSettings(env proc.Env) (settings, error) {
	s := settings{repo: env["REPO"], head: cmp.Or(env["HEAD"], "HEAD"), root: env["ROOT"], results: env["RESULTS"]}
	var problems []error
	check := func(name string, err error) {
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", name, err))
		}
	}
	var err error
	if s.repo == "" {
		check("REPO", errors.New("it is missing"))
	}
	s.commits, err = positive(cmp.Or(env["COMMITS"], "12"))
	check("COMMITS", err)
	s.megabytesPerSecond, err = positive(cmp.Or(env["RATE"], "50"))
	check("RATE", err)
	s.tasks, err = shellwords.Parse(cmp.Or(env["TASKS"], "check"))
	check("TASKS", err)
	s.flags, err = shellwords.Parse(env["FLAGS"])
	check("FLAGS", err)
	s.ways, err = chooseWays(env["WAYS"])
	check("WAYS", err)
	if env["SETUP"] != "" {
		s.setup, err = filepath.Abs(env["SETUP"])
		check("SETUP", err)
	}
	if len(problems) > 0 {
		return s, fmt.Errorf("%w\nUsage: %s", errors.Join(problems...), usage)
	}
	return s, nil
}

func positive(text string) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		return 0, fmt.Errorf("%q is not a whole number above zero", text)
	}
	return number, nil
}

func chooseWays(list string) ([]string, error) {
	all := []string{plainWay, oursWay, noSkipWay, workflowWay}
	named := strings.Fields(strings.ReplaceAll(list, ",", " "))
	for _, way := range named {
		if !slices.Contains(all, way) {
			return nil, fmt.Errorf("%q is not one of %s", way, strings.Join(all, ", "))
		}
	}
	if len(named) == 0 {
		return all, nil
	}
	return slices.DeleteFunc(all, func(way string) bool { return way != plainWay && !slices.Contains(named, way) }), nil
}
