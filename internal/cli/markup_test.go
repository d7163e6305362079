package cli_test

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
)

// Each EVIL is in text that Markdown, a terminal or the runner would obey, if it were not escaped.
const (
	inlineMarkup = "EVIL ` `` **EVIL** <img src=EVIL> [EVIL](http://EVIL.invalid) @EVIL | </details> " +
		"##[error]EVIL \x1b[31m "
	lineMarkup = "\n```\n# EVIL\n````\n::error::EVIL\n  ::stop-commands::EVIL\r::warning::EVIL"
)

// writeMarkupEverywhere puts markup into a failed, a slow and a flaky test,
// and into the names of a module, a task and a file.
func (j job) writeMarkupEverywhere(commentMarker string) {
	markup := inlineMarkup + commentMarker + lineMarkup
	slow := strings.Replace(Pass(markup, markup), "0.01", "5", 1)
	flaky := strings.ReplaceAll(failing(markup+"2", markup, 3), "failure", "flakyFailure")
	flaky = strings.Replace(flaky, "SumsTest", "Other", 1)
	j.Write(junitFile, Suite(failing(markup, markup, 3), slow, flaky))
	j.Write("EVIL|<b>@EVIL_`/build/test-results/*EVIL*|/a.xml", Suite(Pass("a.B", "c")))
	j.Write("core/build/test-results/jvmTest/<i>@EVIL ##[x].xml", "cut")
}

func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	j := pullRequest(t)
	j.JSON("merge")
	marker, _, _ := strings.Cut(j.github.Comments[0].Body, "\n")
	j.writeMarkupEverywhere(marker)
	j.runner.Write("summary", "")

	asText := j.Text("merge", "--verbosity", "full")
	Equal(t, "comments", len(j.github.Comments), 1)
	wantMarkupOnlyInCode(t, "comment", j.github.Comments[0].Body)
	wantMarkupOnlyInCode(t, "check", j.github.Checks[1].Output.Summary)
	wantMarkupOnlyInCode(t, "summary", j.runner.Read("summary"))
	wantNoCommandOfTheUsers(t, asText)

	j.github.ReadOnly = true // so that the annotations go into the log
	asJSON := j.JSON("merge")
	Contains(t, asJSON.Failures()[0].Cause, "##[error]EVIL")
	wantNoCommandOfTheUsers(t, asJSON.Output)
}

var codeElement = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)

func wantMarkupOnlyInCode(t *testing.T, name, page string) {
	t.Helper()
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	var rendered bytes.Buffer
	Must(t, markdown.Convert([]byte(page), &rendered))
	Contains(t, rendered.String(), "&lt;img src=EVIL&gt;", "<table>")
	outsideCode := codeElement.ReplaceAllString(rendered.String(), "")
	if strings.Contains(outsideCode, "EVIL") || strings.Count(page, "<!--") > 1 {
		t.Errorf("the %s has markup of the user's:\n%s", name, outsideCode)
	}
}

func wantNoCommandOfTheUsers(t *testing.T, out clitest.Output) {
	t.Helper()
	log := strings.ReplaceAll(out.Stdout+out.Stderr, "\r", "\n")
	for line := range strings.Lines(log) {
		isCommand := strings.HasPrefix(strings.TrimSpace(line), "::")
		isOurs := strings.HasPrefix(line, "::error endLine=")
		if isCommand && !isOurs || strings.Contains(line, "##[") || strings.Contains(line, "\x1b") {
			t.Errorf("the runner would obey %.200q", line)
		}
	}
}
