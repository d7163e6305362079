// Package terminal writes a run's progress and its result as text, for a terminal or a CI log.
package terminal

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/view/wording"
)

// Style says whether a terminal takes colour.
type Style struct{ Colour bool }

// These are the ANSI codes of the colours.
const (
	red    = "31"
	green  = "32"
	yellow = "33"
	dim    = "2"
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
	return workflowCommand.ReplaceAllString(text, "${1}:"+wording.ZeroWidthSpace+"${2}")
}

// all lists every name on one line.
func all(names []string) string { return wording.All(names, wording.OneLine) }

// few lists the first few names on one line, and counts the rest.
func few(names []string) string { return wording.Some(names, 8, wording.OneLine) }

// printer collects the lines of a result.
type printer struct {
	Style
	strings.Builder
}

func (p *printer) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *printer) indented(text string) {
	p.line("    %s", strings.ReplaceAll(strings.TrimSpace(wording.Clean(text)), "\n", "\n    "))
}

// Render writes a result as text. The verdict comes last, so that it is on the screen when the command ends.
func Render(r *result.Result, style Style) string {
	p := &printer{Style: style}
	inspected := p.inspection(r)
	p.plan(r)
	for _, group := range wording.GroupSkips(r.Skipped) {
		text := fmt.Sprintf("left out (%s): %s", wording.OneLine(group.Reason), few(group.Names))
		p.line("%s", p.paint(dim, text))
	}
	p.advice(r)
	p.mutants(wording.Mutants(r))
	if r.Benchmark != nil {
		p.scores(r.Benchmark.Scores)
	}
	for _, failure := range wording.Failures(r) {
		p.failure(failure)
	}
	for _, f := range r.Flaky {
		tasks := wording.Some(f.Tasks, 5, wording.OneLine)
		p.line("%s %s on %s", p.paint(yellow, "FLAKY"), wording.OneLine(f.Test), tasks)
	}
	for _, attachment := range r.Attachments {
		p.line("attached: %s", wording.OneLine(attachment.File))
	}
	if r.Screenshot != nil {
		p.line("saved: %s", wording.OneLine(r.Screenshot.File))
	}
	p.problems(yellow, "warning", r.Warnings)
	p.problems(red, "error", wording.Notable(r.Errors))
	if inspected && r.Status == result.OK {
		return inert(p.String())
	}
	if p.Len() > 0 {
		p.line("")
	}
	p.verdict(r)
	return inert(p.String())
}

func (p *printer) failure(f wording.ModuleFailure) {
	p.line("\n%s %s", p.paint(red, "FAILED"), wording.OneLine(f.Test))
	if f.File != "" {
		p.line("    %s:%d", wording.OneLine(f.File), f.Line)
	}
	p.indented(phrase.Truncate(f.Cause, 1500))
	p.indented(f.Targets(wording.OneLine))
	if f.ThrownAt != nil {
		p.line("    Thrown at %s:%d", wording.OneLine(f.ThrownAt.File), f.ThrownAt.Line)
	}
}

func (p *printer) plan(r *result.Result) {
	if r.Plan == nil || len(r.Plan.Selected) == 0 {
		return
	}
	for _, shard := range r.Plan.Shards {
		timing := wording.Duration(shard.EstimateMS) + " on " + wording.OneLine(shard.Runner)
		if shard.ActualMS != nil {
			actual := wording.Duration(*shard.ActualMS)
			timing += "; Gradle took " + actual + " against " + wording.Duration(shard.GradleMS)
		}
		p.line("%-12s %-20s %s", wording.OneLine(shard.ID), wording.Bar(r.Plan, shard), timing)
		if len(shard.Tasks) > 0 {
			p.line("    %s", p.paint(dim, few(shard.Tasks)))
		}
		if len(shard.Compiles) > 0 {
			p.line("    %s", p.paint(dim, "only to compile: "+few(shard.Compiles)))
		}
	}
	p.line("%s", strings.TrimSpace(wording.EstimateLine(r.Plan)+" "+wording.OneLine(r.Plan.Note)))
	for _, selected := range r.Plan.Selected {
		p.line("planned (%s): %s", wording.OneLine(selected.Reason), few(selected.Tasks))
	}
}

func (p *printer) problems(colour, kind string, problems []result.Problem) {
	for _, problem := range problems {
		sentence, more, _ := strings.Cut(problem.Message, "\n")
		if problem.Module != "" && problem.Task == "" {
			sentence = problem.Module + ": " + sentence
		}
		label := kind + "[" + wording.OneLine(string(problem.Code)) + "]:"
		p.line("\n%s %s", p.paint(colour, label), wording.OneLine(sentence))
		diagnostics := wording.Diagnostics(problem)
		if more != "" && len(diagnostics) == 0 {
			p.indented(more)
		}
		for _, d := range diagnostics {
			if d.File != "" {
				d.Message = fmt.Sprintf("%s:%d: %s", d.File, d.Line, d.Message)
			}
			p.indented(d.Message)
		}
		if problem.LogFile != "" {
			p.line("    Log: %s", wording.OneLine(problem.LogFile))
		}
	}
}

func (p *printer) verdict(r *result.Result) {
	if n := r.Omitted["test_failures"]; n > 0 {
		p.line("%s: see --verbosity full, or %s", wording.Count(n, "more failure"), wording.OneLine(r.EnvelopePath))
	}
	if r.Tests.Total > 0 {
		p.line("Tests:    %s: %s", wording.Number(r.Tests.Total), wording.Totals(r))
	}
	if line := wording.CoverageLine(r.Coverage); line != "" {
		p.line("Coverage: %s", line)
	}
	if r.Subject == result.OfCoverage && r.Coverage.ReportFile != "" {
		p.line("Missed lines: %s", wording.OneLine(r.Coverage.ReportFile))
	}
	if r.Evidence != nil {
		p.line("Evidence: %s", wording.OneLine(r.Evidence.File))
	}
	colour := red
	if r.Status == result.OK {
		colour = green
	}
	headline := wording.HeadlineWithLegs(r, wording.OneLine)
	p.line("%s %s (%s)", p.paint(colour, string(r.Status)+":"), headline, wording.Duration(r.DurationMS))
}
