package pipeline

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/evidence"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/view/report"
)

// Views names the files that show a result. An empty one is not written, except that most runs get an evidence pack anyway.
type Views struct{ Evidence, HTML, Badge, JUnit string }

const maxScreenshotBytes = 8 << 20

// evidencePath is "" for a merge of loose reports that asks for no pack, since packing would take longer than the merge.
func (p *Pipeline) evidencePath() string {
	if p.Views.Evidence != "" || p.Result.Subcommand == "coverage" || p.Result.Subcommand == "mutate" ||
		p.Result.Subcommand == "merge" && p.PlanFile == "" {
		return p.Views.Evidence
	}
	return filepath.Join(cmp.Or(p.Out, p.workspace.StatePath()), evidence.FileName)
}

// writeViews writes each by itself, so that one which fails costs only itself.
func (p *Pipeline) writeViews() {
	r := p.Result
	suites := func() []report.Suite { return nil }
	if p.merged.Suites != nil {
		suites = p.merged.Suites
	}
	page := sync.OnceValue(func() *report.Page { return p.page(suites()) })
	views := []struct {
		file, member, flag string
		write              func(io.Writer) error
	}{
		{p.Views.HTML, evidence.ReportName, "--html", func(w io.Writer) error { return page().Write(w) }},
		{p.Views.JUnit, "junit.xml", "--merged-junit", func(w io.Writer) error { return report.JUnit(w, r, suites()) }},
		{
			p.Views.Badge,
			"badge.svg",
			"--badge",
			func(w io.Writer) error { _, err := w.Write(report.Badge(r.Coverage)); return err },
		},
	}
	warn := func(flag string, err error) {
		if err != nil {
			r.Warn(result.PublishFailed, "The file of %s was not saved: %v. Name a writable one.", flag, err)
		}
	}
	for _, view := range views {
		if view.file != "" {
			warn(view.flag, store.Stream(p.workspace.Destination(view.file), view.write))
		}
	}
	if p.evidencePath() == "" {
		return
	}
	_ = p.makeOutDir() // if this fails, so does the pack
	go page()
	pack, err := evidence.Write(p.workspace.Destination(p.evidencePath()), p.Now(), func(w *evidence.Writer) {
		w.AddBytes(envelope.FileName, envelope.Encode(r, envelope.Full))
		p.addInputs(w)
		for _, view := range views {
			w.Add(view.member, 0, view.write)
		}
	})
	if page(); err == nil {
		r.Evidence = pack
	}
	warn("--evidence", err)
}

func (p *Pipeline) addInputs(w *evidence.Writer) {
	if p.made != nil {
		w.Add(planfile.Name, 0, func(to io.Writer) error { return json.NewEncoder(to).Encode(p.made) })
	}
	for _, folder := range p.merged.Folders {
		w.AddFolder("shards/"+filepath.Base(folder), folder)
	}
	for _, file := range p.merged.Loose {
		w.AddFile(evidence.SafeName("reports/"+file), p.workspace.Abs(file), p.redactor)
	}
}

func (p *Pipeline) page(suites []report.Suite) *report.Page {
	return report.NewPage(report.Run{
		Result:     p.Result,
		Name:       p.Name,
		Suites:     suites,
		Sources:    p.merged.Sources,
		Shards:     p.merged.Shards,
		Trend:      p.history.Trend(),
		ReadSource: func(file string) string { return p.redactor.String(p.workspace.ReadSource(file)) },
		ReadAttachment: func(attachment result.Attachment) []byte {
			name, below, _ := strings.Cut(attachment.File, "/")
			for _, folder := range p.merged.Folders {
				if file, err := os.OpenInRoot(folder, below); err == nil {
					defer file.Close()
					if filepath.Base(folder) == name {
						content, _ := io.ReadAll(io.LimitReader(file, maxScreenshotBytes)) // the pack's own copy stands
						return content
					}
				}
			}
			return nil
		},
	})
}
