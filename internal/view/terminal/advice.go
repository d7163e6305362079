package terminal

import (
	"fmt"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/view/wording"
)

// advice prints the methods that most need a test.
func (p *printer) advice(r *result.Result) {
	at := func(method result.UncoveredMethod) string {
		return wording.OneLine(fmt.Sprintf("%s:%d %s", method.File, method.Line, method.Method))
	}
	for _, method := range r.UncoveredMethods {
		p.line("uncovered: %s", at(method))
	}
	for _, branch := range r.UncoveredBranches {
		p.line("%d of %d branches missed: %s", branch.Missed, branch.Total, at(branch.UncoveredMethod))
	}
	for _, method := range r.Risk {
		p.line("%s %s", at(method.UncoveredMethod), p.paint(dim, "("+wording.RiskLine(method)+")"))
	}
}

func (p *printer) mutants(mutants []result.Mutant) {
	for _, mutant := range mutants {
		colour := red
		switch mutant.Verdict {
		case result.Killed:
			colour = green
		case result.DidNotCompile:
			colour = yellow
		}
		verdict := p.paint(colour, fmt.Sprintf("%-15s", mutant.Verdict))
		what := fmt.Sprintf("%s:%d %s (%s)", mutant.File, mutant.Line, mutant.Label, mutant.Detail)
		p.line("%s %s", verdict, wording.OneLine(what))
	}
}

func (p *printer) scores(scores []result.Score) {
	for _, score := range scores {
		text := fmt.Sprintf("%s %s: %s %s %s",
			score.Task, wording.ScoreName(score), wording.ScoreValue(score), score.Unit, wording.ScoreChange(score))
		p.line("%s", wording.OneLine(text))
	}
}
