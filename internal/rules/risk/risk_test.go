package risk

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestTheRankingKeepsEachModulesTopAndWhatChanged(t *testing.T) {
	method := func(module string, score int) result.Risk {
		return result.Risk{
			UncoveredMethod: result.UncoveredMethod{Module: module},
			Score:           float64(score),
			Changed:         score == 5,
		}
	}
	parts := []result.Advice{{Risk: []result.Risk{method("small", 1)}}}
	for score := 2; score <= 300; score++ {
		parts = append(parts, result.Advice{Risk: []result.Risk{method("large", score)}})
	}
	ranked := Join(parts).Risk
	Equal(t, "first", ranked[0], method("large", 300))
	Equal(t, "last", ranked[99:], []result.Risk{method("large", 201), method("large", 5), method("small", 1)})
}
