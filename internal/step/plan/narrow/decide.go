package narrow

import (
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/suite"
)

// Fate is what becomes of a leg of the suite in this run.
type Fate int

// The fates.
const (
	Runs Fate = iota
	Reused
	Unaffected
	Filtered
)

// Decision is a leg's fate, with the reason that the user is given.
type Decision struct {
	Fate Fate
	Why  string
}

// Decisions is keyed by the ids of legs.
type Decisions map[string]Decision

// Decide gives every leg of the suite its fate.
func (a Analysis) Decide() Decisions {
	decisions := Decisions{}
	for _, leg := range a.Legs {
		decision := a.byFilterAndChange(leg)
		if decision.Fate == Runs && a.in.Reuse {
			decision = a.byHistory(leg, decision)
		}
		decisions[leg.ID()] = decision
	}
	return decisions
}

func (a Analysis) byFilterAndChange(leg planfile.Leg) Decision {
	_, inGraph := a.in.Model.Graph[leg.Task]
	switch {
	case a.in.Suite.IsFiltered(leg):
		return Decision{Filtered, "is not in --module-filter"}
	case a.in.Suite.Unchosen[leg.Task]:
		return Decision{Filtered, "has none of the chosen tests"}
	case a.Affected == nil:
		return Decision{Runs, leg.Why}
	case !inGraph || !leg.IsTestTask():
		return Decision{Runs, "what it reads is not known"}
	case a.Affected.Why(leg.Task) == "":
		return Decision{Unaffected, "no change reaches it"}
	}
	return Decision{Runs, a.Affected.Why(leg.Task)}
}

func (a Analysis) byHistory(leg planfile.Leg, otherwise Decision) Decision {
	if _, green := a.Earlier.Leg(leg); !green {
		return otherwise
	}
	if reason := a.changing().Why(leg.Task); reason != "" {
		return Decision{Runs, "not reused, because " + reason}
	}
	return Decision{Reused, "reused: an earlier green run had the same inputs"}
}

// Outcome is the suite's legs, sorted by their fates.
type Outcome struct {
	// Legs must have a result. They are the Running ones and the reused ones.
	Legs, Running []planfile.Leg
	// Skipped has the suite's own entries first.
	Skipped []result.Skip
	// Partial is set when some tests were left out as unaffected.
	Partial bool
	// ReliesOnModel is set when a stale model could be the reason that some leg does not run.
	ReliesOnModel bool
}

// Apply sorts the legs by their fates.
func (a Analysis) Apply(decisions Decisions) Outcome {
	outcome := Outcome{Skipped: markAffected(a.in.Suite, a.Affected)}
	for _, leg := range a.Legs {
		decision := decisions[leg.ID()]
		leg.Why = decision.Why
		switch {
		case decision.Fate == Runs:
			outcome.Running = append(outcome.Running, leg)
			outcome.Legs = append(outcome.Legs, leg)
		case leg.CompileOnly: // It is in the skipped list already, as a leg without tests.
		case decision.Fate == Reused:
			earlier, _ := a.Earlier.Leg(leg)
			leg.Reused = &earlier.Tests
			outcome.Legs = append(outcome.Legs, leg)
		case decision.Fate == Unaffected:
			outcome.Partial = true
			outcome.Skipped = append(outcome.Skipped, suite.Skip(leg.Task, result.NotAffected, leg.Why))
		default:
			outcome.Skipped = append(outcome.Skipped, suite.Skip(leg.Task, result.FilteredOut, leg.Why))
		}
	}
	outcome.ReliesOnModel = len(outcome.Running) < len(a.Legs) && (a.in.Reuse || a.in.Change != nil)
	return outcome
}
