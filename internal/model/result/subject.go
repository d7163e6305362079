package result

import "strings"

// Subject is what a result is about, which decides what its views lead with.
type Subject int

// The subjects.
const (
	OfTests Subject = iota
	OfPlan
	OfCoverage
	// OfPack is an evidence pack that was verified, or whose failures ran again.
	OfPack
	// OfPublishing is the posting of another run's result.
	OfPublishing
)

// TaskPath returns the path of the task of one of the module's legs.
func (m Module) TaskPath(leg string) string {
	task, _, _ := strings.Cut(leg, "@")
	return ":" + strings.TrimLeft(m.Name+":"+task, ":")
}

// Unfinished lists the failed tests of each task. A task that gave no result, or failed as a whole, has none.
func (r *Result) Unfinished() map[string][]string {
	named := map[string][]string{}
	for _, module := range r.Modules {
		for _, leg := range module.Legs {
			if leg.Status == LegFailed || leg.Status == LegBlocked || leg.Status == LegMissing {
				named[module.TaskPath(leg.Task)] = nil
			}
		}
		for _, failure := range module.Failures {
			if failure.Quarantined != "" {
				continue
			}
			for _, leg := range failure.Tasks {
				task := module.TaskPath(leg)
				named[task] = append(named[task], failure.Test)
			}
		}
	}
	return named
}
