package session

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/evidence"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/view/report"
)

const maxScreenshotBytes = 8 << 20

// Verdict is the files that show a whole run, and what they are made from besides its result.
type Verdict struct {
	Views options.Views
	// AlwaysPack writes an evidence pack also when Views names none.
	AlwaysPack bool
	// Merged is empty for a run that did not get that far.
	Merged merge.Merged
}

// HasReport reports whether the HTML report is drawn, by itself or for the pack.
func (v Verdict) HasReport() bool {
	return v.AlwaysPack || v.Views.Evidence != "" || v.Views.HTML != ""
}

// view is a file that shows a result.
type view struct {
	// file is where its flag asks for it, or "". member is its name in the evidence pack.
	flag, file, member string
	write              func(io.Writer) error
}

// writeViews writes each view by itself, so that one which fails costs only itself.
func (s *Session) writeViews(v Verdict) {
	suites := v.Merged.Suites
	if suites == nil {
		suites = func() []junit.Suite { return nil }
	}
	page := sync.OnceValue(func() *report.Page { return s.page(v.Merged, suites()) })
	views := []view{
		{"--html", v.Views.HTML, evidence.ReportName, func(w io.Writer) error {
			return page().Write(w)
		}},
		{"--merged-junit", v.Views.MergedJUnit, "junit.xml", func(w io.Writer) error {
			return report.JUnit(w, s.Result, suites())
		}},
		{"--badge", v.Views.Badge, "badge.svg", func(w io.Writer) error {
			_, err := w.Write(report.Badge(s.Result.Coverage))
			return err
		}},
	}
	for _, view := range views {
		if view.file != "" {
			s.warnOfView(view.flag, store.Stream(s.Workspace.Destination(view.file), view.write))
		}
	}
	if v.Views.Evidence == "" && !v.AlwaysPack {
		return
	}
	// The page is drawn while the inputs are packed. It reads the result, which must not change until it is done.
	var drawing sync.WaitGroup
	drawing.Go(func() { page() })
	pack, err := s.writePack(v, views)
	drawing.Wait()
	if err == nil {
		s.Result.Evidence = pack
	}
	s.warnOfView("--evidence", err)
}

func (s *Session) warnOfView(flag string, err error) {
	if err != nil {
		s.Result.Warn(result.PublishFailed, "The file of %s was not saved: %v. Name a writable one.", flag, err)
	}
}

func (s *Session) writePack(v Verdict, views []view) (*result.Evidence, error) {
	path := v.Views.Evidence
	if path == "" {
		path = filepath.Join(s.OutDir(), evidence.FileName)
	}
	_ = s.makeEnvelopeDir() // a pack in that folder then fails with the cause
	return evidence.Write(s.Workspace.Destination(path), s.Now(), func(w *evidence.Writer) {
		w.AddBytes(envelope.FileName, envelope.Encode(s.Result, envelope.Full))
		if s.Plan != nil {
			w.Add(planfile.Name, 0, func(to io.Writer) error { return json.NewEncoder(to).Encode(s.Plan) })
		}
		for _, folder := range v.Merged.Folders {
			w.AddFolder("shards/"+filepath.Base(folder), folder)
		}
		for _, file := range v.Merged.Loose {
			w.AddFile(evidence.SafeName("reports/"+file), s.Workspace.Abs(file), s.Redactor)
		}
		for _, view := range views {
			w.Add(view.member, 0, view.write)
		}
	})
}

func (s *Session) page(merged merge.Merged, suites []junit.Suite) *report.Page {
	return report.NewPage(report.Run{
		Result:         s.Result,
		Name:           s.Options.Name,
		Suites:         suites,
		Sources:        merged.Sources,
		Shards:         merged.Shards,
		Trend:          s.History.Trend(),
		ReadSource:     func(file string) string { return s.Redactor.String(s.Workspace.ReadSource(file)) },
		ReadAttachment: func(attachment result.Attachment) []byte { return readAttachment(merged.Folders, attachment) },
	})
}

// readAttachment returns nil for a file that cannot be read. The page then does without it.
func readAttachment(folders []string, attachment result.Attachment) []byte {
	name, below, _ := strings.Cut(attachment.File, "/")
	i := slices.IndexFunc(folders, func(folder string) bool { return filepath.Base(folder) == name })
	if i < 0 {
		return nil
	}
	file, err := os.OpenInRoot(folders[i], below)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, maxScreenshotBytes))
	return content
}
