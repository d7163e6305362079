package render

import (
	"fmt"
	"io/fs"
	"net/url"
	"regexp"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const maxNameBytes = 300

var (
	backticks = regexp.MustCompile("`+")
	// A word that Markdown and GitHub's autolinks both leave alone.
	plainWord = regexp.MustCompile(`^\(?([\pL']+(-\pL+)*|[0-9]+([.,][0-9]+)?%?)\)?[.,;:]?$`)
)

// fence returns more backticks than text has in a row.
func fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// code writes text as a code span, in which GitHub renders nothing and notifies nobody.
func code(text string) string {
	text = phrase.Truncate(oneLine(text), maxNameBytes)
	if text == "" || strings.Contains(text, "`") {
		text = " " + text + " "
	}
	marks := fence(text, 1)
	return marks + text + marks
}

// cell is code within a table, where a bar would end the cell.
func cell(text string) string { return inTable(code(text)) }

func inTable(markdown string) string { return strings.ReplaceAll(markdown, "|", `\|`) }

func block(text string, limit int) string {
	text = phrase.Truncate(strings.TrimSpace(clean(text)), limit)
	marks := fence(text, 3)
	return marks + "text\n" + text + "\n" + marks
}

// prose writes a sentence, with each word that is not plain as code. It must not start a line.
func prose(text string, limit int) string {
	words := strings.Fields(phrase.Truncate(clean(text), limit))
	for i, word := range words {
		if !plainWord.MatchString(word) {
			body := strings.TrimRight(word, ".,;")
			words[i] = code(body) + word[len(body):]
		}
	}
	return strings.Join(words, " ")
}

// Links says where a result's places and its run can be seen. Any part may be empty.
type Links struct {
	// Repository is the repository's URL.
	Repository string
	// Commit is the one that was tested, and Head the one that annotations go on.
	Commit, Head string
	Run          string
}

func (l Links) place(place result.Place) string {
	commit, at := l.Head, place.AtHead()
	if at.File == "" {
		commit, at = l.Commit, result.Lines{File: place.File, Line: place.Line}
	}
	label := code(fmt.Sprintf("%s:%d", at.File[strings.LastIndexByte(at.File, '/')+1:], at.Line))
	if l.Repository == "" || commit == "" || !validPath(at.File) {
		return code(fmt.Sprintf("%s:%d", at.File, at.Line))
	}
	segments := strings.Split(at.File, "/")
	for i := range segments {
		segments[i] = url.PathEscape(segments[i])
	}
	return fmt.Sprintf("[%s](%s/blob/%s/%s#L%d)", label, l.Repository, commit, strings.Join(segments, "/"), at.Line)
}

// validPath refuses what an envelope from a stranger could use to point outside the repository.
func validPath(path string) bool { return fs.ValidPath(path) && path != "." && len(path) <= 1024 }
