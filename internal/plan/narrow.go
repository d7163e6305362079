package plan

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/history"
	"github.com/kmp-test-action/kmp-test-action/internal/impact"
	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
)

func (p *planner) findAffected() {
	if p.Change == nil {
		return
	}
	p.affected = p.impact().NothingYet()
	for _, file := range p.Change.Files {
		old, isCatalog := p.Change.OldCatalogs[file]
		switch {
		case p.isOwn(file):
		case isCatalog && p.Workspace.Read(file) != "":
			p.affected.AddCatalog(file, old, p.Workspace.Read(file), p.buildLogicText())
		default:
			p.affected.AddFile(file)
		}
	}
}

func (p *planner) isOwn(file string) bool {
	return slices.ContainsFunc(p.OwnPaths, func(own string) bool { return file == own || strings.HasPrefix(file, own+"/") })
}

func (p *planner) buildLogicText() string {
	var text strings.Builder
	for _, file := range p.Workspace.Sources().Under("") {
		if strings.HasSuffix(file, ".gradle") || strings.HasSuffix(file, ".kts") || annotate.IsCode(file) && p.impact().IsBuildLogic(file) {
			text.WriteString(p.Workspace.Read(file) + "\n")
		}
	}
	return text.String()
}

// fingerprint is done whenever there is a history, since a later run may want this one's results.
func (p *planner) fingerprint() {
	if p.History.Dir == "" || len(p.Model.Graph) == 0 || p.plan.ChosenBy != "" {
		return
	}
	leaveOut := slices.Concat(p.OwnPaths, p.Model.BuildDirs())
	digests := p.Workspace.Digest(p.Workspace.InputFiles(leaveOut))
	p.plan.Inputs = &planfile.Inputs{Digest: store.Hash(digests), LeaveOut: leaveOut}
	p.prints = p.impact().Fingerprints(digests, store.Hash(p.Settings, p.Model.Gradle, p.Model.Java, p.ExcludeTasks, p.CoverageTool))
	for i, leg := range p.suite {
		// Nothing is known of an attached device, or of what an extra task reads.
		if inputs := p.prints.Of(leg.Task); inputs != "" && leg.Device != planfile.Attached && leg.IsTestTask() && p.Benchmarks == nil {
			p.suite[i].Fingerprint = store.Hash(inputs, p.label(p.hostFor(leg)), leg.Device, p.Execution.SystemImage, p.Execution.Simulators)
		}
	}
	if p.Reuse || p.Change != nil {
		p.results = p.History.Results()
	}
}

// narrow leaves out the unaffected legs, marks the reused ones, and returns those that run.
func (p *planner) narrow() []planfile.Leg {
	var changing *impact.Affected
	if p.Reuse {
		changing = p.impact().Changing()
	}
	var running []planfile.Leg
	for _, leg := range p.suite {
		if p.modules.filtered[project.ModuleOf(leg.Task)] {
			p.skip(leg.Task, result.FilteredOut, "is not in --module-filter")
			continue
		}
		if p.unchosen[leg.Task] {
			p.skip(leg.Task, result.FilteredOut, "has none of the chosen tests")
			continue
		}
		if _, inGraph := p.Model.Graph[leg.Task]; p.affected != nil && (!inGraph || !leg.IsTestTask()) {
			leg.Why = "what it reads is not known"
		} else if p.affected != nil {
			leg.Why = p.affected.Why(leg.Task)
		}
		if leg.Why == "" {
			p.skip(leg.Task, result.NotAffected, "no change reaches it")
			p.plan.Partial = true
			continue
		}
		earlier, found := p.earlierResult(leg)
		switch {
		case !p.Reuse || !found:
			running = append(running, leg)
		case changing.Why(leg.Task) != "":
			leg.Why = "not reused, because " + changing.Why(leg.Task)
			running = append(running, leg)
		default:
			leg.Why, leg.Reused = "reused: an earlier green run had the same inputs", &earlier.Tests
		}
		p.plan.Legs = append(p.plan.Legs, leg)
	}
	return running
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
