package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/evidence"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/gate"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/device"
	"github.com/kmp-test-action/kmp-test-action/internal/view/report"
)

// Pack is what the evidence command does, and with which file.
type Pack struct{ Action, File, Seal string }

func (p *Pipeline) evidence(ctx context.Context) error {
	pack, err := evidence.Open(cmp.Or(p.Pack.File, p.workspace.StatePath(evidence.FileName)), p.Pack.Seal)
	if err != nil {
		return err
	}
	if p.Pack.Action != "rerun" {
		defer pack.Close()
		if p.Result.Evidence = &pack.Evidence; p.Pack.Action == "view" {
			return p.view(pack)
		}
		return nil
	}
	var earlier result.Result
	text, err := pack.Read(envelope.FileName)
	if err = errors.Join(err, json.Unmarshal(text, &earlier), pack.Close()); err != nil {
		return pack.Invalid(err)
	}
	selection := &p.Selection
	switch selection.Tests.Named = unfinished(&earlier); {
	case len(selection.Tests.Named) > 0:
	case earlier.ExitCode == 0:
		p.Result.Evidence = &pack.Evidence
		return nil
	default:
		return result.Errorf(
			result.NoTestModules,
			"The pack's run ended as %.40s, and no test or leg failed in it. Run kmp-test parallel.",
			earlier.Status,
		)
	}
	selection.DefaultTypes, selection.Variant, selection.CoverageTool, selection.Execution.Rerun = []string{
		"all",
	}, "all", "none", true
	p.OnlyChanged, p.Gates = false, gate.Gates{}
	return p.parallel(ctx)
}

// unfinished lists the failed tests of each task, and with none, the tasks that gave no result or failed as a whole.
func unfinished(r *result.Result) map[string][]string {
	named := map[string][]string{}
	for _, module := range r.Modules {
		path := func(leg string) string {
			task, _, _ := strings.Cut(leg, "@")
			return ":" + strings.TrimLeft(module.Name+":"+task, ":")
		}
		for _, leg := range module.Legs {
			if leg.Status == result.LegFailed || leg.Status == result.LegBlocked || leg.Status == result.LegMissing {
				named[path(leg.Task)] = nil
			}
		}
		for _, failure := range module.Failures {
			for _, task := range failure.Tasks {
				if failure.Quarantined == "" {
					named[path(task)] = append(named[path(task)], failure.Test)
				}
			}
		}
	}
	return named
}

// view draws the report anew from its data, since the pack may be a stranger's.
func (p *Pipeline) view(pack *evidence.Pack) error {
	html, readErr := pack.Read(evidence.ReportName)
	page, err := report.ReadPage(html)
	if err = cmp.Or(readErr, err); err != nil {
		return pack.Invalid(err)
	}
	pack.Report = cmp.Or(p.Views.HTML, p.workspace.StatePath(reportsDirName, evidence.ReportName))
	if err := errors.Join(
		p.workspace.MakeStateDir(),
		store.Stream(p.workspace.Destination(pack.Report), page.Write),
	); err != nil {
		return err
	}
	if err := (device.Machine{Env: p.Env, Host: p.Host}).OpenPage(pack.Report); err != nil {
		p.Result.Warn(
			result.BrowserNotFound,
			"No browser was started: %v. Open the report yourself, or set BROWSER.",
			err,
		)
	}
	return nil
}
