package render

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Style says whether a terminal takes colour.
type Style struct{ Colour bool }

const (
	red, green, yellow, dim = "31", "32", "33", "2"
)

func (s Style) paint(colour, text string) string {
	if !s.Colour {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

var workflowCommand = regexp.MustCompile(`(?m)^([\s\pZ]*):(:)`)

// inert keeps the Actions runner from taking a line of output for a command.
func inert(text string) string {
	return workflowCommand.ReplaceAllString(text, "${1}:"+zeroWidthSpace+"${2}")
}

type terminal struct {
	Style
	strings.Builder
}

func (t *terminal) line(format string, args ...any) { fmt.Fprintf(t, format+"\n", args...) }

func (t *terminal) indented(text string) {
	t.line("    %s", strings.ReplaceAll(strings.TrimSpace(clean(text)), "\n", "\n    "))
}

// Terminal renders a view of a result as text, with the verdict last, where the eye lands.
func Terminal(r *result.Result, style Style) string {
	t := &terminal{Style: style}
	inspected := t.inspection(r)
	t.plan(r)
	for _, group := range groupSkips(r.Skipped) {
		t.line(
			"%s",
			t.paint(dim, fmt.Sprintf("left out (%s): %s", oneLine(group.reason), some(group.names, 8, oneLine))),
		)
	}
	t.advice(r)
	for _, f := range failuresOf(r) {
		t.line("\n%s %s", t.paint(red, "FAILED"), oneLine(f.Test))
		if f.File != "" {
			t.line("    %s:%d", oneLine(f.File), f.Line)
		}
		t.indented(phrase.Truncate(f.Cause, 1500))
		t.indented(f.targets(oneLine))
		if f.ThrownAt != nil {
			t.line("    Thrown at %s:%d", oneLine(f.ThrownAt.File), f.ThrownAt.Line)
		}
	}
	for _, f := range r.Flaky {
		t.line("%s %s on %s", t.paint(yellow, "FLAKY"), oneLine(f.Test), some(f.Tasks, 5, oneLine))
	}
	for _, attachment := range r.Attachments {
		t.line("attached: %s", oneLine(attachment.File))
	}
	if r.Screenshot != nil {
		t.line("saved: %s", oneLine(r.Screenshot.File))
	}
	t.problems(yellow, "warning", r.Warnings)
	t.problems(red, "error", notable(r.Errors))
	if inspected && r.Status == result.OK {
		return inert(t.String())
	}
	if t.Len() > 0 {
		t.line("")
	}
	t.verdict(r)
	return inert(t.String())
}

func (t *terminal) plan(r *result.Result) {
	if r.Plan == nil || len(r.Plan.Selected) == 0 {
		return
	}
	for _, shard := range r.Plan.Shards {
		actual := ""
		if shard.ActualMS != nil {
			actual = fmt.Sprintf("; Gradle took %s against %s", duration(*shard.ActualMS), duration(shard.GradleMS))
		}
		t.line(
			"%-12s %-20s %s on %s%s",
			oneLine(shard.ID),
			bar(r.Plan, shard),
			duration(shard.EstimateMS),
			oneLine(shard.Runner),
			actual,
		)
		if len(shard.Tasks) > 0 {
			t.line("    %s", t.paint(dim, some(shard.Tasks, 8, oneLine)))
		}
		if len(shard.Compiles) > 0 {
			t.line("    %s", t.paint(dim, "only to compile: "+some(shard.Compiles, 8, oneLine)))
		}
	}
	t.line("%s", strings.TrimSpace(estimateLine(r.Plan)+" "+oneLine(r.Plan.Note)))
	for _, selected := range r.Plan.Selected {
		t.line("planned (%s): %s", oneLine(selected.Reason), some(selected.Tasks, 8, oneLine))
	}
}

func (t *terminal) problems(colour, kind string, problems []result.Problem) {
	for _, problem := range problems {
		sentence, more, _ := strings.Cut(problem.Message, "\n")
		if problem.Module != "" && problem.Task == "" {
			sentence = problem.Module + ": " + sentence
		}
		t.line("\n%s %s", t.paint(colour, kind+"["+oneLine(string(problem.Code))+"]:"), oneLine(sentence))
		diagnostics := diagnosticsOf(problem)
		if more != "" && len(diagnostics) == 0 {
			t.indented(more)
		}
		for _, d := range diagnostics {
			if d.File != "" {
				d.Message = fmt.Sprintf("%s:%d: %s", d.File, d.Line, d.Message)
			}
			t.indented(d.Message)
		}
		if problem.LogFile != "" {
			t.line("    Log: %s", oneLine(problem.LogFile))
		}
	}
}

func (t *terminal) verdict(r *result.Result) {
	if n := r.Omitted["test_failures"]; n > 0 {
		t.line("%s: see --verbosity full, or %s", count(n, "more failure"), oneLine(r.EnvelopePath))
	}
	if r.Tests.Total > 0 {
		t.line("Tests:    %s: %s", number(r.Tests.Total), totals(r))
	}
	if line := coverageLine(r.Coverage); line != "" {
		t.line("Coverage: %s", line)
	}
	if r.Subject == result.OfCoverage && r.Coverage.ReportFile != "" {
		t.line("Missed lines: %s", oneLine(r.Coverage.ReportFile))
	}
	if r.Evidence != nil {
		t.line("Evidence: %s", oneLine(r.Evidence.File))
	}
	colour := red
	if r.Status == result.OK {
		colour = green
	}
	t.line("%s %s (%s)", t.paint(colour, string(r.Status)+":"), HeadlineWithLegs(r, oneLine), duration(r.DurationMS))
}
