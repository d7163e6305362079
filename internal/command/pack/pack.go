// Package pack has the command evidence, which verifies a pack, shows its report, or runs its failures again.
package pack

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/command/testrun"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/evidence"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/device"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
	"github.com/kmp-test-action/kmp-test-action/internal/view/report"
)

// Evidence is the command.
type Evidence struct {
	Action options.Word `arg:"" optional:"" name:"action" help:"verify, view or rerun."`
	File   string       `arg:"" optional:"" name:"file" type:"path" help:"The pack. By default the last run's."`
	Seal   options.Word `everyday:"" group:"Pack" placeholder:"SHA256" sources:"input,env" help:"The seal that the pack must have, from the run's envelope or comment."`

	Planning testrun.Planning `embed:""`
	DryRun   options.DryRun   `embed:"" group:"Running"`
	Views    options.Views    `embed:"" group:"Output"`
}

// Check implements options.Checked.
func (e *Evidence) Check(c *options.Checker) {
	c.OneOf("evidence", string(e.Action), "verify", "view", "rerun")
}

// Run implements session.Command.
func (e *Evidence) Run(ctx context.Context, s *session.Session) error {
	s.Result.Subject = result.OfPack
	pack, err := evidence.Open(cmp.Or(e.File, s.Workspace.StatePath(evidence.FileName)), string(e.Seal))
	if err != nil {
		return err
	}
	if e.Action == "rerun" {
		return e.rerun(ctx, s, pack)
	}
	defer pack.Close()
	s.Result.Evidence = &pack.Evidence
	if e.Action == "view" {
		return e.view(s, pack)
	}
	return nil
}

// view draws the report anew from its data, since the pack may be a stranger's.
func (e *Evidence) view(s *session.Session, pack *evidence.Pack) error {
	html, err := pack.Read(evidence.ReportName)
	if err != nil {
		return pack.Invalid(err)
	}
	page, err := report.ReadPage(html)
	if err != nil {
		return pack.Invalid(err)
	}
	if err := s.Workspace.MakeStateDir(); err != nil {
		return err
	}
	pack.Report = cmp.Or(e.Views.HTML, s.Workspace.StatePath(workspace.ReportsDirName, evidence.ReportName))
	if err := store.Stream(s.Workspace.Destination(pack.Report), page.Write); err != nil {
		return err
	}
	if err := (device.Machine{Env: s.Env, Host: s.Host}).OpenPage(pack.Report); err != nil {
		const notStarted = "No browser was started: %v. Open the report yourself, or set BROWSER."
		s.Result.Warn(result.BrowserNotFound, notStarted, err)
	}
	return nil
}

func (e *Evidence) rerun(ctx context.Context, s *session.Session, pack *evidence.Pack) error {
	earlier, err := readResult(pack)
	if err != nil {
		return pack.Invalid(err)
	}
	named := earlier.Unfinished()
	switch {
	case len(named) == 0 && earlier.ExitCode == 0:
		s.Result.Evidence = &pack.Evidence
		return nil
	case len(named) == 0:
		const nothing = "The pack's run ended as %.40s, and no test or leg failed in it. Run kmp-test parallel."
		return result.Errorf(result.NoTestModules, nothing, earlier.Status)
	}
	if err := testrun.Begin(ctx, s, e.Views, e.DryRun); err != nil {
		return err
	}
	run := testrun.LocalRun{
		Planning:     e.Planning,
		DefaultTypes: testrun.EveryType(),
		Named:        named,
		Checkout:     s.Checkout(e.Planning.Comparison.Base),
		DryRun:       e.DryRun.Enabled,
	}
	run.Planning.Android.Variant = "all"
	run.Planning.Selection.CoverageTool = "none"
	run.Planning.Launching.Execution.Rerun = true
	outcome, err := run.Run(ctx, s)
	if outcome.Merged == nil {
		s.Sinks.Verdict = nil // a run that never started must not replace the pack that it was to repeat
	}
	return err
}

// readResult closes the pack, which the run may replace.
func readResult(pack *evidence.Pack) (*result.Result, error) {
	defer pack.Close()
	text, err := pack.Read(envelope.FileName)
	if err != nil {
		return nil, err
	}
	var r result.Result
	return &r, json.Unmarshal(text, &r)
}
