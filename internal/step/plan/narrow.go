package plan

import (
	"slices"
	"strings"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/impact"
)

func (p *planner) findAffected() {
	if p.Change == nil {
		return
	}
	p.affected = p.impact().NewAffected()
	for _, file := range p.Change.Files {
		old, hadText := p.Change.OldTexts[file]
		switch {
		case p.isOwn(file):
		case hadText && !impact.IsCatalog(file):
			p.affected.AddScript(file, old)
		case hadText && p.Workspace.Read(file) != "":
			p.affected.AddCatalog(file, old, p.Workspace.Read(file), p.buildLogicText())
		default:
			p.affected.AddFile(file)
		}
	}
	// A green verdict has to say which affected legs it does not speak for.
	for i, skip := range p.plan.Skipped {
		if skip.Code == result.OtherHost || skip.Code == result.OtherTestType || skip.Code == result.NeedsDevice {
			chosen, isAndroid := p.variants[skip.Task]
			p.plan.Skipped[i].Affected = (chosen || !isAndroid) && p.affected.Why(skip.Task) != ""
		}
	}
}

func (p *planner) isOwn(file string) bool {
	return slices.ContainsFunc(
		p.OwnPaths,
		func(own string) bool { return file == own || strings.HasPrefix(file, own+"/") },
	)
}

func (p *planner) buildLogicText() string {
	var text strings.Builder
	for _, file := range p.Workspace.Sources().Under("") {
		if strings.HasSuffix(file, ".gradle") || strings.HasSuffix(file, ".kts") ||
			repopath.IsCode(file) && p.impact().IsBuildLogic(file) {
			text.WriteString(p.Workspace.Read(file) + "\n")
		}
	}
	return text.String()
}

// fingerprint is done whenever there is a history, since a later run may want this one's results.
func (p *planner) fingerprint() {
	if p.History.Dir == "" || len(p.Model.Graph) == 0 || p.plan.ChoosesTests() {
		return
	}
	leaveOut := slices.Concat(p.OwnPaths, p.Model.BuildDirs())
	digests := p.Workspace.Digest(p.Workspace.InputFiles(leaveOut))
	variables := p.Model.AllVariables()
	p.plan.Inputs = &planfile.Inputs{
		Digest: store.Hash(digests), LeaveOut: leaveOut,
		Setup: p.Surroundings.Setup(p.Model.Build, variables), Variables: variables,
	}
	shared := store.Hash(
		p.Version,
		p.Surroundings.Surroundings(p.Model),
		p.Model.Gradle,
		p.Model.Java,
		p.ExcludeTasks,
		p.CoverageTool,
	)
	p.fingerprints = p.impact().
		Fingerprints(digests, impact.Surroundings{Shared: shared, Variables: p.Surroundings.Variables})
	for i, leg := range p.suite {
		// Nothing is known of an attached device, or of what an extra task reads.
		if inputs := p.fingerprints.Of(
			leg.Task,
		); inputs != "" && leg.Device != project.AttachedDevice && leg.IsTestTask() &&
			p.Benchmarks == nil {
			p.suite[i].Fingerprint = store.Hash(
				inputs,
				p.label(p.hostFor(leg)),
				leg.Device,
				p.Execution.SystemImage,
				p.Execution.Simulators,
			)
		}
	}
	if p.Reuse || p.Change != nil || p.plan.Filtered {
		p.results = p.History.Results()
	}
}

// fate is what becomes of a leg of the suite in this run.
type fate int

const (
	runs fate = iota
	reused
	unaffected
	filtered
)

// narrow leaves out the unaffected legs, marks the reused ones, and returns those that run.
func (p *planner) narrow() []planfile.Leg {
	changing := sync.OnceValue(func() *impact.Affected { return p.impact().Changing() })
	fates := map[string]fate{}
	for i, leg := range p.suite {
		fates[leg.ID()], p.suite[i].Why = p.fateOf(leg, changing)
	}
	for task, why := range p.neededForCoverage(fates) {
		fates[task] = runs
		p.suite[slices.IndexFunc(p.suite, func(leg planfile.Leg) bool { return leg.Task == task })].Why = why
	}
	var running []planfile.Leg
	for _, leg := range p.suite {
		fate := fates[leg.ID()]
		p.plan.Partial = p.plan.Partial || fate == unaffected && !leg.CompileOnly
		switch {
		case fate == runs:
			running = append(running, leg)
			p.plan.Legs = append(p.plan.Legs, leg)
		case leg.CompileOnly: // it is listed as a leg without tests already
		case fate == reused:
			earlier, _ := p.earlierResult(leg)
			leg.Reused = &earlier.Tests
			p.plan.Legs = append(p.plan.Legs, leg)
		case fate == unaffected:
			p.skip(leg.Task, result.NotAffected, leg.Why)
		default:
			p.skip(leg.Task, result.FilteredOut, leg.Why)
		}
	}
	if len(running) < len(p.suite) && (p.Reuse || p.Change != nil) {
		for i, module := range p.Model.Modules {
			p.plan.Modules[i].Shape = planfile.ShapeOf(module)
		}
	}
	return running
}

// fateOf returns a leg's fate with its reason.
func (p *planner) fateOf(leg planfile.Leg, changing func() *impact.Affected) (fate, string) {
	_, inGraph := p.Model.Graph[leg.Task]
	why := leg.Why
	switch {
	case p.modules.filtered[project.ModuleOf(leg.Task)]:
		return filtered, "is not in --module-filter"
	case p.unchosen[leg.Task]:
		return filtered, "has none of the chosen tests"
	case p.affected == nil:
	case !inGraph || !leg.IsTestTask():
		why = "what it reads is not known"
	case p.affected.Why(leg.Task) == "":
		return unaffected, "no change reaches it"
	default:
		why = p.affected.Why(leg.Task)
	}
	if _, green := p.earlierResult(leg); !p.Reuse || !green {
		return runs, why
	}
	if reason := changing().Why(leg.Task); reason != "" {
		return runs, "not reused, because " + reason
	}
	return reused, "reused: an earlier green run had the same inputs"
}

// earlierResult finds a green run of a leg with the same inputs. A later red one hides it.
func (p *planner) earlierResult(leg planfile.Leg) (history.LegResult, bool) {
	for _, results := range p.results {
		if earlier := results.Legs[leg.ID()]; leg.Fingerprint != "" && earlier.Fingerprint == leg.Fingerprint {
			return earlier, earlier.Green
		}
	}
	return history.LegResult{}, false
}
