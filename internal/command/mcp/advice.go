package mcp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// keptAdvice is how many entries of each list a summary keeps.
const keptAdvice = 15

type adviceInput struct {
	Module    string `json:"module,omitempty" jsonschema:"Only this module's methods."`
	Verbosity string `json:"verbosity,omitempty" jsonschema:"none for counts, summary (the default) for the first of each list, or full."`
}

type uncovered struct {
	Status      result.Status            `json:"status" jsonschema:"That of the run which was measured."`
	MethodCount int                      `json:"method_count"`
	BranchCount int                      `json:"branch_line_count"`
	Methods     []result.UncoveredMethod `json:"methods,omitempty"`
	Branches    []result.UncoveredBranch `json:"branches,omitempty"`
}

type ranking struct {
	Status  result.Status `json:"status" jsonschema:"That of the run which was measured."`
	Count   int           `json:"count"`
	Methods []result.Risk `json:"methods,omitempty"`
}

// measurement is a run with coverage, and the modules of it that a tool was asked about.
type measurement struct {
	*result.Result
	modules sets.Set
}

func (m measurement) includes(module string) bool { return m.modules[modulePath(module)] }

func modulePath(name string) string { return ":" + strings.TrimPrefix(name, ":") }

// measure runs every module's tests, since one module's can cover another.
func (s *server) measure(run call, in adviceInput) (measurement, error) {
	module, err := s.oneModule(run, in.Module)
	if err != nil {
		return measurement{}, err
	}
	r := run("parallel", flag("verbosity", in.Verbosity))
	if r.ExitCode != usageExitCode {
		s.last = r
	}
	var measured []string
	for _, share := range r.Coverage.Modules {
		if share.Status.Whole() {
			measured = append(measured, modulePath(share.Module))
		}
	}
	picked, _ := project.PickModules(measured, []string{cmp.Or(module, "*")})
	if len(picked) == 0 || module == "" && r.Coverage.Partial {
		const message = "There is no whole coverage. It takes a build that compiles, and the Kover or JaCoCo plugin."
		unavailable := result.Errorf(result.CoverageDataUnavailable, message)
		return measurement{}, refusal(append(r.Errors, *unavailable)...)
	}
	return measurement{Result: r, modules: picked}, nil
}

// shown returns the wanted entries that a verbosity has room for, and how many are wanted in all.
func shown[T any](list []T, verbosity string, wanted func(T) bool) ([]T, int) {
	list = slices.DeleteFunc(slices.Clone(list), func(entry T) bool { return !wanted(entry) })
	switch strings.ToLower(verbosity) {
	case envelope.None:
		return nil, len(list)
	case envelope.Full:
		return list, len(list)
	default:
		return list[:min(len(list), keptAdvice)], len(list)
	}
}

func (s *server) listUncovered(run call, in adviceInput) (uncovered, error) {
	measured, err := s.measure(run, in)
	if err != nil {
		return uncovered{}, err
	}
	wantedMethod := func(method result.UncoveredMethod) bool { return measured.includes(method.Module) }
	wantedBranch := func(branch result.UncoveredBranch) bool { return measured.includes(branch.Module) }
	out := uncovered{Status: measured.Status}
	out.Methods, out.MethodCount = shown(measured.UncoveredMethods, in.Verbosity, wantedMethod)
	out.Branches, out.BranchCount = shown(measured.UncoveredBranches, in.Verbosity, wantedBranch)
	return out, nil
}

func (s *server) rankRisk(run call, in adviceInput) (ranking, error) {
	measured, err := s.measure(run, in)
	if err != nil {
		return ranking{}, err
	}
	wanted := func(method result.Risk) bool { return measured.includes(method.Module) }
	out := ranking{Status: measured.Status}
	out.Methods, out.Count = shown(measured.Risk, in.Verbosity, wanted)
	return out, nil
}
