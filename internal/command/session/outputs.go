package session

import (
	"errors"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// The outputs that action.yml and the reusable workflow read.
const (
	// ModelSavedOutput and HistorySavedOutput say that there is something new for the Actions cache.
	ModelSavedOutput   = "model-saved"
	HistorySavedOutput = "history-saved"
	// HadSecretsOutput keeps what the build has touched out of that cache, since a fork can read it.
	HadSecretsOutput = "had-secrets"
	// PlanArtifactOutput lets later jobs tell their own plan job's artifact from another suite's.
	PlanArtifactOutput = "plan-artifact"
)

// Output is one of the action's outputs.
type Output struct {
	Name, Help string
	// OfWorkflow is set when the reusable workflow hands it on.
	OfWorkflow bool
}

// Outputs lists the action's outputs. A figure that is not known is empty.
func Outputs() []Output {
	return []Output{
		{Name: "matrix", Help: "plan: the value for strategy.matrix. Each entry has id and runner."},
		{Name: "has-shards", Help: "plan: true, or false when nothing needs to run."},
		{Name: PlanArtifactOutput, Help: "plan: the artifact that holds the plan."},
		{Name: "status", OfWorkflow: true, Help: "The verdict, such as ok, tests-failed or incomplete."},
		{Name: "tests-total", OfWorkflow: true, Help: "Test cases, counted once per target."},
		{Name: "tests-failed", OfWorkflow: true, Help: "Test cases that failed."},
		{Name: "line-coverage", OfWorkflow: true, Help: "Percent of lines covered. Empty when unknown or partial."},
		{
			Name: "patch-coverage", OfWorkflow: true,
			Help: "Percent of changed lines covered. Empty when unknown or partial, or when no coverable line changed.",
		},
		{Name: "envelope-path", Help: "The file that holds the full JSON envelope."},
		{Name: "evidence-path", Help: "The evidence pack. Empty when none was written."},
	}
}

// SetOutput sets an output of the step, which is written when the command ends.
func (s *Session) SetOutput(name, value string) { s.outputs[name] = value }

func (s *Session) writeOutputs() error {
	r := s.Result
	s.SetOutput("status", string(r.Status))
	s.SetOutput("envelope-path", r.EnvelopePath)
	if s.Sinks.Counts || s.Sinks.Verdict != nil {
		s.setFigures()
	}
	if r.Evidence != nil && s.Sinks.Verdict != nil {
		s.SetOutput("evidence-path", r.Evidence.File)
	}
	if s.hasSecrets() {
		s.SetOutput(HadSecretsOutput, "true")
	}
	var failures []error
	for _, name := range sets.Keys(s.outputs) {
		failures = append(failures, s.action.SetOutput(name, s.outputs[name]))
	}
	return errors.Join(failures...)
}

func (s *Session) setFigures() {
	tests, coverage := s.Result.Tests, s.Result.Coverage
	s.SetOutput("tests-total", strconv.Itoa(tests.Total))
	s.SetOutput("tests-failed", strconv.Itoa(tests.Failed))
	s.SetOutput("line-coverage", "")
	s.SetOutput("patch-coverage", "")
	if coverage.TotalLines != nil && !coverage.Partial {
		s.SetOutput("line-coverage", percent(coverage.Lines()))
	}
	if coverage.Patch != nil && !coverage.Patch.Partial {
		s.SetOutput("patch-coverage", percent(coverage.Patch.Lines()))
	}
}

func percent(ratio result.Ratio) string {
	if share := ratio.Percent(); share != nil {
		return strconv.FormatFloat(*share, 'f', -1, 64)
	}
	return ""
}

// hasSecrets reports whether the build is given a secret that a fork's pull request would not get.
// Every job has the runner's own tokens.
func (s *Session) hasSecrets() bool {
	for name, value := range s.Env {
		isRunners := strings.HasPrefix(name, "ACTIONS_") || value == s.Options.GitHubToken
		if !isRunners && s.Redactor.String(value) != value {
			return true
		}
	}
	return false
}
