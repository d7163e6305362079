// Package report owns the views of a result that are files of their own: the HTML page, the badge and the merged JUnit XML.
package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/view/wording"
)

var (
	//go:embed page/style.css
	style string
	//go:embed page/*.js
	scripts embed.FS
)

// What one page holds of each, so that it opens quickly.
const (
	maxSourceBytes = 16 << 20
	maxImageBytes  = 16 << 20
)

const dataStart, dataEnd = `<script type="application/json" id="data">`, "</script>"

// Run is what a page shows.
type Run struct {
	Result  *result.Result
	Name    string
	Suites  []junit.Suite
	Sources []coverage.Source
	Shards  []*shardfile.Shard
	Trend   []history.Point
	// ReadSource and ReadAttachment give nothing for a file that cannot be read.
	ReadSource     func(file string) string
	ReadAttachment func(result.Attachment) []byte
}

// Page is the data that the page's script reads.
type Page struct {
	Name     string          `json:"name"`
	Headline string          `json:"headline"`
	Result   *result.Result  `json:"result"`
	Suites   []pageSuite     `json:"suites"`
	Files    []pageFile      `json:"files"`
	Shards   []pageShard     `json:"shards"`
	Images   []pageImage     `json:"images"`
	Trend    []history.Point `json:"trend"`
}

// pageSuite has its tests in columns, which parse far faster than an object each.
type pageSuite struct {
	Module   string   `json:"module"`
	Task     string   `json:"task"`
	Names    []string `json:"names"`
	Statuses string   `json:"statuses"`
	MS       []int    `json:"ms"`
}

type pageFile struct {
	Path   string `json:"path"`
	Module string `json:"module"`
	// Text is empty for a file that did not fit.
	Text    string   `json:"text"`
	Covered []int32  `json:"covered"`
	Partly  []int32  `json:"partly"`
	Missed  []int32  `json:"missed"`
	Changed [][2]int `json:"changed"`
	failing bool
}

type pageShard struct {
	ID    string           `json:"id"`
	Start int64            `json:"start_ms"`
	Tasks []shardfile.Task `json:"tasks"`
	Legs  []string         `json:"legs"`
}

type pageImage struct {
	File string `json:"file"`
	Data []byte `json:"data"`
}

// NewPage gathers a page's data.
func NewPage(run Run) *Page {
	page := &Page{
		Name:     run.Name,
		Headline: wording.Headline(run.Result),
		Result:   envelope.View(run.Result, envelope.Full),
		Files:    filesOf(run),
		Trend:    run.Trend,
	}
	page.Result.UncoveredMethods, page.Result.UncoveredBranches = nil, nil // the sources show them
	for _, suite := range run.Suites {
		columns, statuses := pageSuite{Module: suite.Module, Task: suite.Task}, make([]byte, len(suite.Cases))
		for i, c := range suite.Cases {
			columns.Names, columns.MS, statuses[i] = append(
				columns.Names,
				junit.FullName(c.Class, c.Name),
			), append(
				columns.MS,
				int(c.Seconds*1000+0.5),
			), '0'+byte(
				c.Status,
			)
		}
		columns.Statuses = string(statuses)
		page.Suites = append(page.Suites, columns)
	}
	for _, shard := range run.Shards {
		shown := pageShard{ID: shard.ID, Start: shard.StartMS}
		for _, leg := range shard.Legs {
			shown.Legs = append(shown.Legs, leg.Task)
		}
		shown.Tasks = slices.DeleteFunc(slices.Clone(shard.Tasks), func(task shardfile.Task) bool {
			return task.EndMS-task.StartMS < 50 && !slices.Contains(shown.Legs, task.Path)
		})
		page.Shards = append(page.Shards, shown)
	}
	room := maxImageBytes
	for _, attachment := range run.Result.Attachments {
		if !slices.Contains([]string{".png", ".jpg", ".jpeg", ".webp"}, strings.ToLower(path.Ext(attachment.File))) {
			continue
		}
		if data := run.ReadAttachment(attachment); len(data) > 0 && len(data) <= room {
			page.Images, room = append(page.Images, pageImage{File: attachment.File, Data: data}), room-len(data)
		}
	}
	return page
}

// filesOf gives room first to the files of failures, then to changed ones, then to those with the most missed lines.
func filesOf(run Run) []pageFile {
	failing := sets.Set{}
	for _, place := range run.Result.Places() {
		failing[place.File] = place.File != ""
	}
	var files []pageFile
	for _, source := range run.Sources {
		file := pageFile{
			Path:    source.Path,
			Module:  source.Module,
			Changed: source.Changed,
			failing: failing[source.Path],
		}
		for _, line := range source.Lines {
			switch {
			case !line.Covered:
				file.Missed = append(file.Missed, line.Number)
			case line.Taken < line.Branches:
				file.Partly = append(file.Partly, line.Number)
			default:
				file.Covered = append(file.Covered, line.Number)
			}
		}
		files, failing[source.Path] = append(files, file), false
	}
	for _, path := range failing.Sorted() {
		if failing[path] {
			files = append(files, pageFile{Path: path, failing: true})
		}
	}
	rank := func(file pageFile) int { return min(1, len(file.Changed)) + map[bool]int{true: 2}[file.failing] }
	slices.SortStableFunc(
		files,
		func(a, b pageFile) int { return cmp.Or(rank(b)-rank(a), len(b.Missed)-len(a.Missed)) },
	)
	for i, room := 0, maxSourceBytes; i < len(files) && room > 0; i++ {
		if text := run.ReadSource(files[i].Path); len(text) <= room {
			files[i].Text, room = text, room-len(text)
		}
	}
	return files
}

// Write writes the page. Its policy lets it load nothing, and run no script but its own.
func (p *Page) Write(w io.Writer) error {
	names, _ := fs.Glob(scripts, "page/*") // embedded, so it cannot fail
	var script []byte
	for _, name := range names {
		part, _ := scripts.ReadFile(name)
		script = append(script, part...)
	}
	digest := sha256.Sum256(script)
	_, headErr := fmt.Fprintf(w, `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'">
<link rel="icon" href="data:,"><title>kmp-test</title><style>%s</style></head>
<body><noscript>This report needs JavaScript.</noscript>
%s`, base64.StdEncoding.EncodeToString(digest[:]), style, dataStart)
	dataErr := json.NewEncoder(w).Encode(p) // escapes every <, so nothing in it can end its element
	_, tailErr := fmt.Fprintf(w, "%s\n<script>%s</script></body></html>\n", dataEnd, script)
	return cmp.Or(headErr, dataErr, tailErr)
}

// ReadPage takes the data out of a page, so that one from a stranger can be shown without its markup and script.
func ReadPage(html []byte) (*Page, error) {
	_, data, _ := bytes.Cut(html, []byte(dataStart))
	data, _, _ = bytes.Cut(data, []byte(dataEnd))
	var page Page
	if err := json.Unmarshal(data, &page); err != nil || page.Result == nil {
		return nil, errors.New("its report holds no data")
	}
	return &page, nil
}
