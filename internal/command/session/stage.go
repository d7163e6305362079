package session

// Stage is a command's place in a workflow. It tells the action which artifacts and caches to move for it.
type Stage int

// The stages.
const (
	// Aside is no part of a test run.
	Aside Stage = iota
	Planning
	Running
	Merging
	// AllSteps plans, runs and merges in one job.
	AllSteps
	// Relaying posts the result of another workflow run.
	Relaying
	// Serving has standard output for its protocol, so its result is not printed.
	Serving
)

// Plans reports whether the stage makes a plan.
func (s Stage) Plans() bool { return s == Planning || s == AllSteps }

// FollowsPlan reports whether the stage needs another job's plan.
func (s Stage) FollowsPlan() bool { return s == Running || s == Merging }

// Concludes reports whether the stage gives the verdict on a whole run.
func (s Stage) Concludes() bool { return s == Merging || s == AllSteps }
