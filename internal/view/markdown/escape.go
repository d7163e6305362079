package markdown

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/view/wording"
)

const maxNameBytes = 300

var (
	backticks = regexp.MustCompile("`+")
	// plainWord matches a word that Markdown and GitHub's autolinks both leave alone.
	plainWord = regexp.MustCompile(`^\(?([\pL']+(-\pL+)*|[0-9]+([.,][0-9]+)?%?)\)?[.,;:]?$`)
)

// fence returns a run of backticks that is longer than any in text, and has at least the given length.
func fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// code writes text as a code span, in which GitHub renders nothing and notifies nobody.
func code(text string) string {
	text = phrase.Truncate(wording.OneLine(text), maxNameBytes)
	if text == "" || strings.Contains(text, "`") {
		text = " " + text + " "
	}
	marks := fence(text, 1)
	return marks + text + marks
}

// cell is code within a table, where a bar would end the cell.
func cell(text string) string { return inTable(code(text)) }

func inTable(markdown string) string { return strings.ReplaceAll(markdown, "|", `\|`) }

// block writes up to limit bytes of text as a fenced code block.
func block(text string, limit int) string {
	text = phrase.Truncate(strings.TrimSpace(wording.Clean(text)), limit)
	marks := fence(text, 3)
	return marks + "text\n" + text + "\n" + marks
}

// prose writes a sentence, and puts each word that Markdown could interpret into a code span.
// The caller must not put the sentence at the start of a line.
func prose(text string, limit int) string {
	words := strings.Fields(phrase.Truncate(wording.Clean(text), limit))
	for i, word := range words {
		if !plainWord.MatchString(word) {
			body := strings.TrimRight(word, ".,;")
			words[i] = code(body) + word[len(body):]
		}
	}
	return strings.Join(words, " ")
}

// Links holds what is needed to link to source lines and to the workflow run. Any field may be empty.
type Links struct {
	// Repository is the repository's URL.
	Repository string
	// Commit is the commit that was tested. Head is the commit that annotations go on.
	Commit, Head string
	// Run is the workflow run's URL.
	Run string
}

// place links to a line of source, in the head commit if the line is there.
func (l Links) place(place result.Place) string {
	commit, at := l.Head, place.AtHead()
	if at.File == "" {
		commit, at = l.Commit, result.Lines{File: place.File, Line: place.Line}
	}
	label := code(fmt.Sprintf("%s:%d", at.File[strings.LastIndexByte(at.File, '/')+1:], at.Line))
	if l.Repository == "" || commit == "" || !wording.ValidPath(at.File) {
		return code(fmt.Sprintf("%s:%d", at.File, at.Line))
	}
	segments := strings.Split(at.File, "/")
	for i := range segments {
		segments[i] = url.PathEscape(segments[i])
	}
	return fmt.Sprintf("[%s](%s/blob/%s/%s#L%d)", label, l.Repository, commit, strings.Join(segments, "/"), at.Line)
}
