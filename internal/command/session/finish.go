package session

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
)

// Sinks says where a result goes, besides standard output and the step's status.
type Sinks struct {
	// Envelope saves the result in EnvelopeDir, or with "", in the state folder.
	Envelope    bool
	EnvelopeDir string
	// Summary writes the job summary.
	Summary bool
	// Counts sets the outputs that count tests.
	Counts bool
	// NeedsOutputs fails the command when the outputs cannot be set.
	NeedsOutputs bool
	// Verdict is set for the result of a whole run, which gets the views, a check run and a comment.
	Verdict *Verdict
}

// WholeRun returns the sinks of a command that gives the verdict on a whole run.
func (s *Session) WholeRun(verdict Verdict) Sinks {
	return Sinks{Envelope: true, EnvelopeDir: s.Options.Out, Summary: true, Verdict: &verdict}
}

// Decide masks the messages, and picks the verdict.
func (s *Session) Decide(ctx context.Context) {
	r := s.Result
	if ctx.Err() != nil && !r.Has(result.RunCancelled) {
		r.Fail(context.Cause(ctx))
	}
	for _, problems := range [][]result.Problem{r.Errors, r.Warnings} {
		for i := range problems {
			problems[i].Message = s.Redactor.String(problems[i].Message)
		}
	}
	r.Decide()
	r.DurationMS = s.Now().Sub(s.started).Milliseconds()
}

// Finish picks the verdict, and hands the result to every sink. A sink that fails adds a warning, and nothing more.
func (s *Session) Finish(ctx context.Context) {
	r := s.Result
	r.Warnings = append(r.Warnings, s.History.Warnings...)
	r.Fail(s.EarlierJobs.unexplainedFailure(r))
	s.Decide(ctx)
	// A run that never started must leave the files of the one that holds the lock.
	if s.Sinks.Verdict != nil && !r.Has(result.LockHeld) {
		r.Origin = s.origin
		s.writeViews(*s.Sinks.Verdict)
	}
	if s.Workflow != nil {
		s.showOnGitHub(ctx)
	}
	r.DurationMS = s.Now().Sub(s.started).Milliseconds()
	if err := s.writeEnvelope(); err != nil {
		r.EnvelopePath = ""
		r.Warn(result.PublishFailed, "The envelope was not saved: %v. Name a writable folder with --out.", err)
	}
	switch err := s.writeOutputs(); {
	case err != nil && s.Sinks.NeedsOutputs:
		r.Fail(err)
		r.Decide()
	case err != nil:
		r.Warn(result.PublishFailed, "The step's outputs were not set: %v.", err)
	}
}

func (s *Session) showOnGitHub(ctx context.Context) {
	r := s.Result
	// A cancelled step has seconds left, and a newer run is usually the cause.
	if r.Origin != nil && ctx.Err() == nil {
		if err := s.mapToHead(ctx); err != nil {
			const warning = "Lines are numbered as in the test merge, which can differ from the pull request's head. " +
				"Check out with fetch-depth: 2. %v"
			r.Warn(result.BaseUnavailable, warning, err)
		}
		r.Warnings = append(r.Warnings, s.Publisher().Post(ctx, r, s.Workflow.Workflow)...)
	}
	if !s.Sinks.Summary {
		return
	}
	if err := s.Publisher().Summarise(r); err != nil {
		r.Warn(result.PublishFailed, "The job summary was not written: %v.", err)
	}
}

// mapToHead renumbers places for the pull request's head, which is the commit that annotations go on.
func (s *Session) mapToHead(ctx context.Context) error {
	origin, repo := s.Result.Origin, s.Workspace.Git
	if repo == nil || origin.PullRequest == 0 || origin.Commit == origin.HeadSHA || len(s.Result.Places()) == 0 {
		return nil
	}
	if err := repo.Fetch(ctx, origin.HeadSHA); err != nil {
		return err
	}
	diffs, err := repo.Diff(ctx, "HEAD", origin.HeadSHA)
	if err != nil {
		return err
	}
	merge.MapToHead(s.Result, diffs)
	return nil
}

func (s *Session) writeEnvelope() error {
	if !s.Sinks.Envelope {
		return nil
	}
	if err := s.makeEnvelopeDir(); err != nil {
		return err
	}
	s.Result.EnvelopePath = filepath.Join(cmp.Or(s.Sinks.EnvelopeDir, s.Workspace.StatePath()), envelope.FileName)
	return store.Write(s.Result.EnvelopePath, envelope.Encode(s.Result, envelope.Full))
}

func (s *Session) makeEnvelopeDir() error {
	if s.Sinks.EnvelopeDir == "" {
		return s.Workspace.MakeStateDir()
	}
	return store.MakeDir(s.Sinks.EnvelopeDir)
}
