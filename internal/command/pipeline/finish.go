package pipeline

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/publish"
)

// These outputs tell action.yml that there is something new to put in the Actions cache.
const (
	ModelSavedOutput   = "model-saved"
	HistorySavedOutput = "history-saved"
)

// HadSecretsOutput keeps action.yml from caching what the build has touched, since a fork can read the cache.
const HadSecretsOutput = "had-secrets"

// PlanArtifactOutput lets later jobs tell their own plan job's artifact from another suite's.
const PlanArtifactOutput = "plan-artifact"

// Output is a step output.
type Output struct{ Name, Help string }

// Outputs lists the action's outputs. A figure that is not known is empty.
func Outputs() []Output {
	return []Output{
		{"matrix", "plan: the value for strategy.matrix. Each entry has id and runner."},
		{"has-shards", "plan: true, or false when nothing needs to run."},
		{PlanArtifactOutput, "plan: the artifact that holds the plan."},
		{"status", "The verdict, such as ok, tests-failed or incomplete."},
		{"tests-total", "Test cases, counted once per target."},
		{"tests-failed", "Test cases that failed."},
		{"line-coverage", "Percent of lines covered. Empty when unknown or partial."},
		{
			"patch-coverage",
			"Percent of changed lines covered. Empty when unknown or partial, or when no coverable line changed.",
		},
		{"envelope-path", "The file that holds the full JSON envelope."},
		{"evidence-path", "The evidence pack. Empty when none was written."},
	}
}

func (p *Pipeline) publisher() publish.Publisher {
	return publish.Publisher{Action: p.action, Context: p.workflow, Token: p.Token, Name: p.Name}
}

// decide picks the verdict.
func (p *Pipeline) decide(ctx context.Context, started time.Time) {
	r := p.Result
	if ctx.Err() != nil && !r.Has(result.RunCancelled) {
		r.Fail(context.Cause(ctx))
	}
	for _, problems := range [][]result.Problem{r.Errors, r.Warnings} {
		for i := range problems {
			problems[i].Message = p.redactor.String(problems[i].Message)
		}
	}
	r.Decide()
	r.DurationMS = p.Now().Sub(started).Milliseconds()
}

// Finish picks the verdict and hands the result to every sink. A sink that fails adds a warning, and nothing more.
func (p *Pipeline) Finish(ctx context.Context, started time.Time) {
	r := p.Result
	r.Warnings = append(r.Warnings, p.history.Warnings...)
	r.Fail(p.EarlierJobs.unexplainedFailure(r))
	p.decide(ctx, started)
	// A run that never started leaves the pack of the one that holds the lock, or that it was to repeat.
	if p.final && !r.Has(result.LockHeld) && (r.Subcommand != "evidence" || p.merged.Suites != nil) {
		r.Origin = p.origin
		p.writeViews()
	}
	if p.workflow != nil {
		p.show(ctx)
	}
	r.DurationMS = p.Now().Sub(started).Milliseconds()
	if err := p.writeEnvelope(); err != nil {
		r.EnvelopePath = ""
		r.Warn(result.PublishFailed, "The envelope was not saved: %v. Name a writable folder with --out.", err)
	}
	if err := p.setOutputs(); err != nil && r.Subcommand == "plan" {
		r.Fail(err) // without the matrix, nothing would run
		r.Decide()
	} else if err != nil {
		r.Warn(result.PublishFailed, "The step's outputs were not set: %v.", err)
	}
}

func (p *Pipeline) show(ctx context.Context) {
	r := p.Result
	// A cancelled step has seconds left, and a newer run is usually the cause.
	if r.Origin != nil && ctx.Err() == nil {
		p.mapToHead(ctx)
		r.Warnings = append(r.Warnings, p.publisher().Post(ctx, r, p.workflow.Workflow)...)
	}
	if r.Subcommand != "run" && !p.inspects() {
		if err := p.publisher().Summarise(r); err != nil {
			r.Warn(result.PublishFailed, "The job summary was not written: %v.", err)
		}
	}
}

// inspects reports whether the command runs no test, and so leaves the last run's envelope and the job summary alone.
func (p *Pipeline) inspects() bool {
	return !p.final &&
		slices.Contains(
			[]string{"describe", "doctor", "info", "init", "clean", "update", "evidence"},
			p.Result.Subcommand,
		)
}

// makeOutDir makes the folder of the envelope and the pack.
func (p *Pipeline) makeOutDir() error {
	if p.envelopeDir == "" {
		return p.workspace.MakeStateDir()
	}
	return store.MakeDir(p.envelopeDir)
}

func (p *Pipeline) writeEnvelope() error {
	if p.workspace == nil || p.inspects() || p.Result.Subcommand == "publish" || p.Result.Subcommand == "screenshot" {
		return nil
	}
	p.Result.EnvelopePath = filepath.Join(cmp.Or(p.envelopeDir, p.workspace.StatePath()), envelope.FileName)
	return errors.Join(p.makeOutDir(), store.Write(p.Result.EnvelopePath, envelope.Encode(p.Result, envelope.Full)))
}

func (p *Pipeline) setOutputs() error {
	r := p.Result
	percent := func(ratio result.Ratio) string {
		if share := ratio.Percent(); share != nil {
			return strconv.FormatFloat(*share, 'f', -1, 64)
		}
		return ""
	}
	p.outputs["status"], p.outputs["envelope-path"] = string(r.Status), r.EnvelopePath
	if p.final || r.Subcommand == "run" {
		p.outputs["tests-total"], p.outputs["tests-failed"] = strconv.Itoa(r.Tests.Total), strconv.Itoa(r.Tests.Failed)
		p.outputs["line-coverage"], p.outputs["patch-coverage"] = "", ""
	}
	if r.Evidence != nil && p.final {
		p.outputs["evidence-path"] = r.Evidence.File
	}
	if r.Coverage.TotalLines != nil && !r.Coverage.Partial {
		p.outputs["line-coverage"] = percent(r.Coverage.Lines())
	}
	if r.Coverage.Patch != nil && !r.Coverage.Patch.Partial {
		p.outputs["patch-coverage"] = percent(r.Coverage.Patch.Lines())
	}
	if hasSecrets(p.Env, p.redactor, p.Token) {
		p.outputs[HadSecretsOutput] = "true"
	}
	var failures []error
	for _, name := range sets.Keys(p.outputs) {
		failures = append(failures, p.action.SetOutput(name, p.outputs[name]))
	}
	return cmp.Or(failures...)
}
