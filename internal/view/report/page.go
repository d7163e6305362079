// Package report owns the views of a result that are files of their own:
// the HTML page, the badge and the merged JUnit XML.
package report

import (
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

// maxImageBytes is what one page holds of images, so that it opens quickly.
const maxImageBytes = 16 << 20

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
		Images:   imagesOf(run),
		Trend:    run.Trend,
	}
	// The sources show these.
	page.Result.UncoveredMethods = nil
	page.Result.UncoveredBranches = nil
	for _, suite := range run.Suites {
		page.Suites = append(page.Suites, columnsOf(suite))
	}
	for _, shard := range run.Shards {
		page.Shards = append(page.Shards, timelineOf(shard))
	}
	return page
}

func columnsOf(suite junit.Suite) pageSuite {
	columns := pageSuite{Module: suite.Module, Task: suite.Task}
	var statuses strings.Builder
	for _, c := range suite.Cases {
		columns.Names = append(columns.Names, junit.FullName(c.Class, c.Name))
		columns.MS = append(columns.MS, int(c.Seconds*1000+0.5))
		statuses.WriteByte('0' + byte(c.Status))
	}
	columns.Statuses = statuses.String()
	return columns
}

// timelineOf keeps a shard's legs, and the other tasks that took long enough to be seen.
func timelineOf(shard *shardfile.Shard) pageShard {
	const visibleMS = 50
	shown := pageShard{ID: shard.ID, Start: shard.StartMS}
	for _, leg := range shard.Legs {
		shown.Legs = append(shown.Legs, leg.Task)
	}
	legs := sets.Of(shown.Legs...)
	shown.Tasks = slices.DeleteFunc(slices.Clone(shard.Tasks), func(task shardfile.Task) bool {
		return task.EndMS-task.StartMS < visibleMS && !legs[task.Path]
	})
	return shown
}

func imagesOf(run Run) []pageImage {
	extensions := sets.Of(".png", ".jpg", ".jpeg", ".webp")
	var images []pageImage
	room := maxImageBytes
	for _, attachment := range run.Result.Attachments {
		if !extensions[strings.ToLower(path.Ext(attachment.File))] {
			continue
		}
		if data := run.ReadAttachment(attachment); len(data) > 0 && len(data) <= room {
			images = append(images, pageImage{File: attachment.File, Data: data})
			room -= len(data)
		}
	}
	return images
}
