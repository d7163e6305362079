package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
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

// The failures that are shown open. More are folded away.
const openFailures = 10

// Markdown renders a result within the page's limit. To fit, it drops in this order: the plan, the
// legs left out, the slowest tests, coverage by module, the grid, the ends of long messages, and
// then the ends of the lists of failures and errors.
func Markdown(r *result.Result, page Page) string {
	d := detail{tables: len(tables()), entries: 1000, textBytes: 1500}
	if page.Brief {
		d.entries = 50
	}
	failures := failuresOf(r)
	for {
		doc := document{r: r, page: page, detail: d, failures: failures}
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

type document struct {
	r        *result.Result
	page     Page
	failures []moduleFailure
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
		d.leftOut = append(d.leftOut, count(len(list)-most, noun))
	}
	return list[:min(len(list), most)]
}

func (d *document) write() string {
	d.verdict()
	// A missed gate is often the result of the failures, so it follows them.
	missedGate := func(p result.Problem) bool { return p.Threshold != nil }
	d.problems("❌", slices.DeleteFunc(notable(d.r.Errors), missedGate), "error")
	d.listFailures()
	d.problems(
		"❌",
		slices.DeleteFunc(notable(d.r.Errors), func(p result.Problem) bool { return !missedGate(p) }),
		"missed gate",
	)
	d.flaky()
	d.mutants()
	d.scores()
	d.risk()
	d.attachments()
	d.problems("⚠️", d.r.Warnings, "warning")
	for i, t := range tables() {
		if d.page.Brief && (d.r.Status == result.OK || !t.inBrief) {
			continue
		}
		if body := t.write(d); body != "" && i < d.tables {
			d.add(
				"<details%s><summary>%s</summary>\n\n%s\n\n</details>",
				map[bool]string{true: " open"}[!d.page.Brief && t.open],
				t.title,
				body,
			)
		} else if body != "" {
			d.leftOut = append(d.leftOut, "the section “"+t.title+"”")
		}
	}
	d.footer()
	return strings.Join(d.blocks, "\n\n") + "\n"
}

func (d *document) verdict() {
	icon, name := "❌", ""
	if d.r.Status == result.OK {
		icon = "✅"
	}
	if d.page.Name != "" {
		name = " · " + code(d.page.Name)
	}
	d.add("### %s %s%s", icon, HeadlineWithLegs(d.r, code), name)
	var lines []string
	if line := totals(d.r); line != "" {
		lines = append(lines, "**Tests:** "+line)
	}
	if line := coverageLine(d.r.Coverage); line != "" {
		lines = append(lines, "**Coverage:** "+line+d.movers())
	}
	if len(lines) > 0 {
		d.add("%s", strings.Join(lines, "  \n"))
	}
	for _, group := range groupSkips(d.r.Skipped) {
		if (group.code == result.Blocked || group.code == result.FailFast) && len(d.blocks) < openFailures {
			d.add("⏸️ Not run, %s: %s", prose(group.reason, d.textBytes), some(group.names, 5, code))
		}
	}
}

// movers names the modules whose coverage changed.
func (d *document) movers() string {
	var moved []string
	for _, module := range d.r.Coverage.Modules {
		if module.Delta != nil && *module.Delta != 0 {
			moved = append(moved, code(module.Module)+" "+signed(module.Delta))
		}
	}
	if len(moved) == 0 {
		return ""
	}
	return " · " + some(moved, 3, func(text string) string { return text })
}

func (d *document) problems(icon string, problems []result.Problem, noun string) {
	for _, problem := range first(d, problems, d.entries, noun) {
		sentence, more, _ := strings.Cut(problem.Message, "\n")
		subject := ""
		if problem.Module != "" && problem.Task == "" {
			subject = " in " + code(problem.Module)
		}
		d.add("%s **%s**%s: %s", icon, code(string(problem.Code)), subject, prose(sentence, max(d.textBytes, 400)))
		diagnostics := diagnosticsOf(problem)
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
			d.add("<details><summary>%s</summary>", count(len(shown)-i, "more failure"))
		}
		where := code(f.module)
		if f.File != "" {
			where += " · " + d.page.Links.place(f.Place)
		}
		thrown := ""
		if f.ThrownAt != nil {
			thrown = " Thrown at " + d.page.Links.place(*f.ThrownAt) + "."
		}
		f.Tasks, f.PassedOn = f.Tasks[:min(len(f.Tasks), 20)], f.PassedOn[:min(len(f.PassedOn), 20)]
		d.add(
			"%s **%s** · %s  \n%s%s\n\n%s",
			map[bool]string{true: "❌", false: "🔕"}[f.Quarantined == ""],
			code(shortName(f.Test)),
			where,
			f.targets(code),
			thrown,
			block(f.Cause, d.textBytes),
		)
	}
	if len(shown) > openFailures {
		d.add("</details>")
	}
}

func (d *document) flaky() {
	var lines []string
	for _, f := range first(d, d.r.Flaky, min(d.entries, openFailures), "flaky test") {
		lines = append(
			lines,
			fmt.Sprintf(
				"🔁 Flaky: %s · %s passed on a retry on %s, after %s",
				code(shortName(f.Test)),
				code(f.Module),
				some(f.Tasks, 5, code),
				code(f.Cause),
			),
		)
		if f.Rate != nil {
			lines[len(lines)-1] += fmt.Sprintf(". It was flaky in %.1f%% of recorded runs.", 100**f.Rate)
		}
	}
	if len(lines) > 0 {
		d.add("%s", strings.Join(lines, "  \n"))
	}
}

func (d *document) attachments() {
	var files []string
	for _, attachment := range d.r.Attachments {
		files = append(files, attachment.File)
	}
	if len(files) == 0 {
		return
	}
	where := "the run's artifacts"
	if d.page.Links.Run != "" {
		where = "[" + where + "](" + d.page.Links.Run + "#artifacts)"
	}
	d.add("📎 In %s: %s", where, some(files, min(d.entries, openFailures), code))
}

func (d *document) footer() {
	if d.page.Unannotated > 0 {
		d.leftOut = append(d.leftOut, count(d.page.Unannotated, "annotation"))
	}
	if left := slices.Compact(d.leftOut); len(left) > 0 {
		d.add(
			"Left out for space: %s. The run's result artifact has everything, in `envelope.json`.",
			some(left, 12, func(text string) string { return text }),
		)
	}
	if links := d.page.Links; links.Run != "" {
		pack := ""
		if d.r.Evidence != nil {
			pack = fmt.Sprintf(" · [evidence pack](%s#artifacts), sealed as %s", links.Run, code(d.r.Evidence.Seal))
		}
		d.add("<sub>kmp-test · %.7s · [full report](%s)%s</sub>", links.Head, links.Run, pack)
	}
}
