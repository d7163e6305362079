package planfile

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

// Sources is what a plan was made from, and what each of its shards must run on.
type Sources struct {
	// Commit is "" outside git.
	Commit string `json:"commit,omitempty"`
	// Edits holds a digest of each file that differs from the commit.
	Edits map[string]string `json:"edits,omitempty"`
	// Arguments is a digest of those of Gradle's arguments that can change a result.
	Arguments string `json:"arguments,omitempty"`
}

// ID is the same for the same sources.
func (s Sources) ID() string { return store.Hash(s) }

// Difference says how a checkout differs from the planned sources, with the next step. It is "" when it does not.
func (s Sources) Difference(here Sources) string {
	if s.Commit != here.Commit {
		return fmt.Sprintf(
			"it is for commit %.12s, and this checkout is at %.12s. Check out the same commit in every job.",
			orNone(s.Commit),
			orNone(here.Commit),
		)
	}
	files := slices.Concat(slices.Sorted(maps.Keys(here.Edits)), slices.Sorted(maps.Keys(s.Edits)))
	for _, file := range files {
		if s.Edits[file] != here.Edits[file] {
			return file + " is not as it was when the plan was made. " +
				"Plan again, or give every job the same set-up steps."
		}
	}
	if s.Arguments != here.Arguments {
		return "it was made with other Gradle arguments. Give plan and run the same gradle-args."
	}
	return ""
}

func orNone(commit string) string {
	if commit == "" {
		return "none"
	}
	return commit
}

// ShapeOf is a digest of what decides which changes reach a module.
func ShapeOf(module project.Module) string {
	// As text, an absent list is the same as an empty one.
	return store.Hash(fmt.Sprintf("%q %q %v", module.DependsOn, module.Uses, module.Compilations))
}

// LiveBuild is the build as the launch that runs the tests describes it.
type LiveBuild struct {
	Host    project.Host
	Modules []project.Module
	// MayHaveTests looks at a leg's sources.
	MayHaveTests func(project.Module, project.Leg) bool
}

// ModelDifferences lists how a build differs from the model that the plan was made from, in ways that
// could hide a test or a result. Builds differ by host and by environment, and a cached model can be stale.
func (p *Plan) ModelDifferences(live LiveBuild) []string {
	seen := sets.Of(p.Seen...)
	planned := map[string]Leg{}
	for _, leg := range p.Legs {
		planned[leg.Task] = leg
	}
	modules := map[string]Module{}
	for _, module := range p.Modules {
		modules[module.Path] = module
	}
	var differences []string
	for _, module := range live.Modules {
		for _, leg := range module.Legs {
			if !leg.Enabled || !leg.RunsOn(live.Host) || project.MatchTask(leg.Task, p.Exclude...) {
				continue
			}
			known, isPlanned := planned[leg.Task]
			switch {
			case isPlanned && (known.Reports != leg.Reports || known.FailFast != leg.FailFast):
				differences = append(differences, leg.Task+" is set up in another way")
			case !isPlanned && !seen[leg.Task] && !leg.OnAndroidDevice() && live.MayHaveTests(module, leg):
				differences = append(differences, leg.Task+" has tests that the plan never saw")
			}
		}
		// Another kind of host may well declare other targets.
		if live.Host == p.Host {
			differences = append(differences, moduleDifferences(modules[module.Path], module)...)
		}
	}
	slices.Sort(differences)
	return differences
}

func moduleDifferences(known Module, live project.Module) []string {
	switch {
	case known.Path == "" && len(live.Compilations) > 0:
		return []string{live.Path + " is a module that the plan never saw"}
	case known.CoveragePlugin != live.CoveragePlugin():
		return []string{live.Path + " has another coverage plugin"}
	case known.Shape != "" && known.Shape != ShapeOf(live):
		return []string{live.Path + " has other dependencies or source folders"}
	}
	return nil
}
