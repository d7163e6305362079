package result

import (
	"maps"
	"slices"
)

// Ledger is what a green verdict has to account for. It is opened as soon as there is a plan, so
// that a step which returns early, or forgets a leg, cannot leave the run green.
type Ledger struct {
	// sources is the id of the planned sources.
	sources string
	// legs holds the sources on which each planned leg passed, and "" until it has.
	legs map[string]string
}

// NewLedger lists the legs that must pass on the planned sources.
func NewLedger(sources string, legs []string) *Ledger {
	ledger := &Ledger{sources: sources, legs: map[string]string{}}
	for _, leg := range legs {
		ledger.legs[leg] = ""
	}
	return ledger
}

// Settle records that a leg passed, or was rightly left out, on some sources.
func (l *Ledger) Settle(leg, sources string) {
	l.legs[leg] = sources
}

// unproved returns what keeps a result without errors from being green, or nil.
func (r *Result) unproved() *Problem {
	const advice = "Run it again, and if this stays, report it."
	for _, module := range r.Modules {
		for _, leg := range module.Legs {
			if leg.Status != LegPassed && leg.Status != LegReused && leg.Status != LegSkipped {
				const message = "%s of %s is %s, and no error says why. %s"
				return Errorf(LegNotRun, message, leg.Task, module.Name, leg.Status, advice)
			}
		}
		if slices.ContainsFunc(module.Failures, func(f Failure) bool { return f.Quarantined == "" }) {
			return Errorf(LegNotRun, "A test of %s failed, and no error says so. %s", module.Name, advice)
		}
	}
	if r.Tests.Failed > 0 || r.Tasks.Failed > 0 {
		return Errorf(LegNotRun, "Failures were counted, and no error names them. %s", advice)
	}
	if r.Ledger == nil {
		return nil
	}
	for _, leg := range slices.Sorted(maps.Keys(r.Ledger.legs)) {
		switch sources := r.Ledger.legs[leg]; {
		case sources == "":
			return Errorf(LegNotRun, "%s was planned, and has no result. %s", leg, advice)
		case sources != r.Ledger.sources:
			return Errorf(PlanMismatch, "%s ran on other sources than it was planned for. Run all jobs again.", leg)
		}
	}
	return nil
}
