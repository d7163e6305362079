package merge

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/risk"
)

// advise says what to test next: of every file if that was asked for, and otherwise of the changed ones.
func advise(sources []coverage.Source, request Request) result.Advice {
	var wanted []coverage.Source
	for _, source := range sources {
		if (request.AdviseOnAll || len(source.Changed) > 0) && slices.ContainsFunc(source.Lines, isNotFullyCovered) {
			wanted = append(wanted, source)
		}
	}
	if len(wanted) == 0 {
		return result.Advice{}
	}

	commits := request.Commits()
	parts := make([]result.Advice, len(wanted))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, source := range wanted {
		group.Go(func() error {
			exposure := risk.Exposure{Dependents: request.Dependents[source.Module], Commits: commits[source.Path]}
			parts[i] = risk.Examine(source, request.Workspace.Sources().Read(source.Path), exposure)
			return nil
		})
	}
	_ = group.Wait() // No job returns an error.
	return risk.Join(parts)
}

func isNotFullyCovered(line coverage.Line) bool { return !line.Covered || line.Taken < line.Branches }
