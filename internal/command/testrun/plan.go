package testrun

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/command/build"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/shards"
)

// Plan splits the legs into shards, and writes plan.json.
type Plan struct {
	Shards    options.Shards `everyday:"" group:"Shards" default:"auto" placeholder:"N" help:"Most shards, for the earliest finish. auto takes the cheapest plan that is about as fast."`
	MaxShards int            `group:"Shards" default:"8" placeholder:"N" help:"Most shards that auto may use."`
	Runner    options.List   `everyday:"" group:"Shards" placeholder:"KIND=LABEL" sources:"input,env" help:"Runner label for linux, macos, macos-x64 or windows."`

	Planning Planning              `embed:""`
	Gates    options.CoverageGates `embed:"" group:"Coverage"`
	DryRun   options.DryRun        `embed:"" group:"Running"`
}

// Check implements options.Checked.
func (p *Plan) Check(c *options.Checker) {
	if p.MaxShards < 1 || p.MaxShards > options.MaxMatrixJobs {
		c.Add("--max-shards", "%d is not a number from 1 to %d.", p.MaxShards, options.MaxMatrixJobs)
	}
	kinds := []string{string(project.Linux), string(project.MacOS), string(project.MacOSX64), string(project.Windows)}
	for _, entry := range p.Runner {
		if kind, label := splitRunner(entry); label == "" {
			c.Add("--runner", "%q is not KIND=LABEL, such as macos=macos-15.", entry)
		} else {
			c.OneOf("--runner", string(kind), kinds...)
		}
	}
}

func splitRunner(entry string) (kind project.Host, label string) {
	typed, label, _ := strings.Cut(entry, "=")
	return project.Host(strings.TrimSuffix(strings.ToLower(typed), "-arm64")), label
}

// Runners returns the runner labels by kind.
func (p *Plan) Runners() map[project.Host]string {
	labels := map[project.Host]string{}
	for _, entry := range p.Runner {
		kind, label := splitRunner(entry)
		labels[kind] = label
	}
	return labels
}

// Run writes the plan also when planning fails, so that the merge job can publish why.
func (p *Plan) Run(ctx context.Context, s *session.Session) error {
	s.Result.Subject = result.OfPlan
	// Without the matrix, nothing would run.
	if err := s.Begin(ctx, session.Sinks{Envelope: true, Summary: true, NeedsOutputs: true}, ""); err != nil {
		return err
	}
	request := p.Planning.request(s.Config)
	request.DefaultTypes = EveryType()
	request.Sharding = shards.Sharding{Shards: int(p.Shards), MaxShards: p.MaxShards, Runners: p.Runners()}
	request.Gates = gatesToPlanFor(request, s.Config.Gates(p.Gates))

	launching := p.Planning.Launching
	b, err := build.Open(s, launching.Gradle, launching.Machine, extentOf(request))
	if err != nil {
		return err
	}
	defer b.Close()
	ctx, cancel := b.WithTimeout(ctx)
	defer cancel()
	made, planErr := planner{
		session:    s,
		build:      b,
		checkout:   s.Checkout(p.Planning.Comparison.Base),
		request:    request,
		findChange: p.Planning.change(),
	}.plan(ctx, p.Planning.Probe.NoCache)

	s.Result.DryRun = p.DryRun.Enabled
	showPlan(s.Result, made.Plan)
	matrix, _ := json.Marshal(made.Matrix(request.Label(project.Linux))) // strings have a JSON form
	s.SetOutput("matrix", string(matrix))
	s.SetOutput("has-shards", strconv.FormatBool(len(made.Shards) > 0))
	if p.DryRun.Enabled {
		return planErr
	}
	return errors.Join(planErr, writePlan(s.OutDir(), made.Plan))
}

func writePlan(dir string, made *planfile.Plan) error {
	if err := store.MakeDir(dir); err != nil {
		return err
	}
	return made.Write(dir)
}
