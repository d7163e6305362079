package narrow

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/blob"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/impact"
)

// Surroundings digests what results depend on besides the repository's files.
type Surroundings interface {
	Surroundings(*project.Model) string
	Variables(names []string) string
	Setup(build project.Build, names []string) string
}

// fingerprintTasks digests the inputs of every task. It also returns what a shard needs to confirm them.
func fingerprintTasks(in Input, impactMap *impact.Map) (*impact.Fingerprints, *planfile.Inputs) {
	leaveOut := slices.Concat(in.OwnPaths, in.Model.BuildDirs())
	digests := in.Workspace.Digest(in.Workspace.InputFiles(leaveOut))
	variables := in.Model.AllVariables()
	inputs := &planfile.Inputs{
		Digest:    store.Hash(digests),
		LeaveOut:  leaveOut,
		Setup:     in.Surroundings.Setup(in.Model.Build, variables),
		Variables: variables,
	}
	ofMachine := in.Surroundings.Surroundings(in.Model)
	shared := store.Hash(in.Version, ofMachine, in.Model.Gradle, in.Model.Java, in.ExcludeTasks, in.CoverageTool)
	surroundings := impact.Surroundings{Shared: shared, Variables: in.Surroundings.Variables}
	return impactMap.Fingerprints(digests, surroundings), inputs
}

// withFingerprints returns the suite's legs, with a fingerprint on each whose result may be remembered.
func withFingerprints(in Input, fingerprints *impact.Fingerprints) []planfile.Leg {
	legs := slices.Clone(in.Suite.Legs)
	for i, leg := range legs {
		// Nothing is known of an attached device, or of what an extra task reads.
		if leg.Device == project.AttachedDevice || !leg.IsTestTask() || in.Suite.Extent.Benchmarks {
			continue
		}
		if inputs := fingerprints.Of(leg.Task); inputs != "" {
			runner := in.RunnerFor(leg.Leg)
			legs[i].Fingerprint = store.Hash(
				inputs,
				runner,
				leg.Device,
				in.Execution.SystemImage,
				in.Execution.Simulators,
			)
		}
	}
	return legs
}

// Earlier is the results in the history, in the order in which they count.
type Earlier []history.Results

// Leg finds a run of a leg with the same inputs, and reports whether it was green. A later red one hides a green one.
func (e Earlier) Leg(leg planfile.Leg) (found history.LegResult, green bool) {
	for _, results := range e {
		earlier := results.Legs[leg.ID()]
		if leg.Fingerprint != "" && earlier.Fingerprint == leg.Fingerprint {
			return earlier, earlier.Green
		}
	}
	return history.LegResult{}, false
}

// Coverage finds a module's lines from a run with the same inputs.
func (e Earlier) Coverage(module, fingerprint string) (files blob.Blob, found bool) {
	for _, results := range e {
		earlier := results.Modules[module]
		if fingerprint != "" && earlier.Fingerprint == fingerprint {
			return earlier.Files, true
		}
	}
	return blob.Blob{}, false
}
