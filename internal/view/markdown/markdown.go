// Package markdown writes a result for GitHub: the comment, the check run's summary and the job summary.
// Text from the result goes through escape.go, so that GitHub renders none of it and notifies nobody.
package markdown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/view/wording"
)

// Page is a Markdown view and where it goes.
type Page struct {
	Name  string
	Links Links
	// Brief keeps a green run to a few lines, and a red one to what a reviewer will read.
	Brief    bool
	MaxBytes int
	// Unannotated is how many annotations could not be posted.
	Unannotated int
}

// detail is how much a page shows.
type detail struct {
	// tables is how many of the tables are kept, counted from the most important.
	tables int
	// entries caps each list, and textBytes each message.
	entries, textBytes int
}

// openFailures is how many failures are shown at once. The rest are folded away.
const openFailures = 10

// Render writes a result within the page's limit. To fit, it drops in this order: the plan, the
// legs left out, the slowest tests, coverage by module, the grid, the ends of long messages, and
// then the ends of the lists of failures and errors.
func Render(r *result.Result, page Page) string {
	d := detail{tables: len(tables()), entries: 1000, textBytes: 1500}
	if page.Brief {
		d.entries = 50
	}
	failures := wording.Failures(r)
	for {
		doc := document{result: r, page: page, detail: d, failures: failures}
		text := doc.write()
		switch {
		case len(text) <= page.MaxBytes || d.entries == 0:
			return phrase.Truncate(text, page.MaxBytes)
		case d.tables > 0:
			d.tables--
		case d.textBytes > 200:
			d.textBytes = 200
		default:
			d.entries = min(d.entries-1, d.entries*3/4)
		}
	}
}

// document is one attempt to write a page, at one level of detail.
type document struct {
	result   *result.Result
	page     Page
	failures []wording.ModuleFailure
	detail
	blocks  []string
	leftOut []string
}

func (d *document) add(format string, args ...any) {
	d.blocks = append(d.blocks, fmt.Sprintf(format, args...))
}

// first returns as much of a list as fits, and notes the rest as left out.
func first[T any](d *document, list []T, most int, noun string) []T {
	if len(list) > most {
		d.leftOut = append(d.leftOut, wording.Count(len(list)-most, noun))
	}
	return list[:min(len(list), most)]
}

func (d *document) write() string {
	d.verdict()
	isGate := func(p result.Problem) bool { return p.Threshold != nil }
	isNotGate := func(p result.Problem) bool { return p.Threshold == nil }
	d.problems("❌", slices.DeleteFunc(wording.Notable(d.result.Errors), isGate), "error")
	d.listFailures()
	// A missed gate is often the result of the failures, so it follows them.
	d.problems("❌", slices.DeleteFunc(wording.Notable(d.result.Errors), isNotGate), "missed gate")
	d.flaky()
	d.mutants()
	d.scores()
	d.risk()
	d.attachments()
	d.problems("⚠️", d.result.Warnings, "warning")
	d.foldedTables()
	d.footer()
	return strings.Join(d.blocks, "\n\n") + "\n"
}

func (d *document) foldedTables() {
	for i, table := range tables() {
		if d.page.Brief && (d.result.Status == result.OK || !table.inBrief) {
			continue
		}
		body := table.write(d)
		switch {
		case body == "":
			continue
		case i >= d.tables:
			d.leftOut = append(d.leftOut, "the section “"+table.title+"”")
		case table.open && !d.page.Brief:
			d.add("<details open><summary>%s</summary>\n\n%s\n\n</details>", table.title, body)
		default:
			d.add("<details><summary>%s</summary>\n\n%s\n\n</details>", table.title, body)
		}
	}
}

func (d *document) verdict() {
	icon, name := "❌", ""
	if d.result.Status == result.OK {
		icon = "✅"
	}
	if d.page.Name != "" {
		name = " · " + code(d.page.Name)
	}
	d.add("### %s %s%s", icon, wording.HeadlineWithLegs(d.result, code), name)
	var lines []string
	if line := wording.Totals(d.result); line != "" {
		lines = append(lines, "**Tests:** "+line)
	}
	if line := wording.CoverageLine(d.result.Coverage); line != "" {
		lines = append(lines, "**Coverage:** "+line+coverageChanges(d.result.Coverage))
	}
	if len(lines) > 0 {
		d.add("%s", strings.Join(lines, "  \n"))
	}
	for _, group := range wording.GroupSkips(d.result.Skipped) {
		if (group.Code == result.Blocked || group.Code == result.FailFast) && len(d.blocks) < openFailures {
			d.add("⏸️ Not run, %s: %s", prose(group.Reason, d.textBytes), wording.Some(group.Names, 5, code))
		}
	}
}

// coverageChanges names the modules whose coverage changed.
func coverageChanges(coverage result.Coverage) string {
	var changes []string
	for _, module := range coverage.Modules {
		if module.Delta != nil && *module.Delta != 0 {
			changes = append(changes, code(module.Module)+" "+wording.Signed(module.Delta))
		}
	}
	if len(changes) == 0 {
		return ""
	}
	return " · " + wording.Some(changes, 3, unchanged)
}

// unchanged stands in for an escaping function where the text is Markdown already.
func unchanged(markdown string) string { return markdown }

func (d *document) problems(icon string, problems []result.Problem, noun string) {
	for _, problem := range first(d, problems, d.entries, noun) {
		sentence, more, _ := strings.Cut(problem.Message, "\n")
		subject := ""
		if problem.Module != "" && problem.Task == "" {
			subject = " in " + code(problem.Module)
		}
		d.add("%s **%s**%s: %s", icon, code(string(problem.Code)), subject, prose(sentence, max(d.textBytes, 400)))
		diagnostics := wording.Diagnostics(problem)
		if more != "" && len(diagnostics) == 0 {
			d.add("%s", block(more, d.textBytes))
		}
		for _, diagnostic := range first(d, diagnostics, min(d.entries, 2*openFailures), "compiler message") {
			if diagnostic.File != "" {
				d.add("%s", d.page.Links.place(diagnostic.Place))
			}
			d.add("%s", block(diagnostic.Message, d.textBytes))
		}
	}
}

func (d *document) listFailures() {
	shown := first(d, d.failures, d.entries, "failure")
	for i, f := range shown {
		if i == openFailures {
			d.add("<details><summary>%s</summary>", wording.Count(len(shown)-i, "more failure"))
		}
		d.failure(f)
	}
	if len(shown) > openFailures {
		d.add("</details>")
	}
}

func (d *document) failure(f wording.ModuleFailure) {
	const maxTasks = 20
	icon := "❌"
	if f.Quarantined != "" {
		icon = "🔕"
	}
	where := code(f.Module)
	if f.File != "" {
		where += " · " + d.page.Links.place(f.Place)
	}
	f.Tasks = f.Tasks[:min(len(f.Tasks), maxTasks)]
	f.PassedOn = f.PassedOn[:min(len(f.PassedOn), maxTasks)]
	details := f.Targets(code)
	if f.ThrownAt != nil {
		details += " Thrown at " + d.page.Links.place(*f.ThrownAt) + "."
	}
	d.add("%s **%s** · %s  \n%s", icon, code(wording.ShortName(f.Test)), where, details)
	d.add("%s", block(f.Cause, d.textBytes))
}

func (d *document) flaky() {
	var lines []string
	for _, f := range first(d, d.result.Flaky, min(d.entries, openFailures), "flaky test") {
		line := fmt.Sprintf("🔁 Flaky: %s · %s passed on a retry on %s, after %s",
			code(wording.ShortName(f.Test)), code(f.Module), wording.Some(f.Tasks, 5, code), code(f.Cause))
		if f.Rate != nil {
			line += fmt.Sprintf(". It was flaky in %.1f%% of recorded runs.", *f.Rate*100)
		}
		lines = append(lines, line)
	}
	if len(lines) > 0 {
		d.add("%s", strings.Join(lines, "  \n"))
	}
}

func (d *document) attachments() {
	var files []string
	for _, attachment := range d.result.Attachments {
		files = append(files, attachment.File)
	}
	if len(files) == 0 {
		return
	}
	where := "the run's artifacts"
	if d.page.Links.Run != "" {
		where = "[" + where + "](" + d.page.Links.Run + "#artifacts)"
	}
	d.add("📎 In %s: %s", where, wording.Some(files, min(d.entries, openFailures), code))
}

func (d *document) footer() {
	if d.page.Unannotated > 0 {
		d.leftOut = append(d.leftOut, wording.Count(d.page.Unannotated, "annotation"))
	}
	if left := slices.Compact(d.leftOut); len(left) > 0 {
		names := wording.Some(left, 12, unchanged)
		d.add("Left out for space: %s. The run's result artifact has everything, in `envelope.json`.", names)
	}
	if links := d.page.Links; links.Run != "" {
		pack := ""
		if d.result.Evidence != nil {
			seal := code(d.result.Evidence.Seal)
			pack = fmt.Sprintf(" · [evidence pack](%s#artifacts), sealed as %s", links.Run, seal)
		}
		d.add("<sub>kmp-test · %.7s · [full report](%s)%s</sub>", links.Head, links.Run, pack)
	}
}
