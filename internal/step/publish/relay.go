package publish

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/actions"
)

// maxRelayed limits the results of one run. A stranger's run can upload any number, and each becomes a comment.
const maxRelayed = 10

// Relay posts the results that an earlier run left in dir. That run may have executed a stranger's
// code, so where they go is decided by the workflow_run event alone.
func (p Publisher) Relay(ctx context.Context, dir string, into *result.Result) error {
	if p.Context == nil || p.Context.Event.WorkflowRun == nil {
		return result.Errorf(result.InvalidConfig,
			"publish runs only in a workflow that is started by workflow_run. "+
				"In other jobs, merge publishes by itself.")
	}
	run := p.Context.Event.WorkflowRun
	results, err := readResults(dir)
	if err != nil {
		return err
	}
	client, err := p.client()
	var pulls []int
	if err == nil && run.Event != "push" && run.Event != "merge_group" {
		pulls, err = client.PullsWithHead(ctx, run.HeadRepository.FullName, run.HeadBranch, run.HeadSHA)
	}
	if err != nil {
		return result.Errorf(result.GitHubError,
			"The pull request could not be looked up: %v. Give the job the permission pull-requests: write.", err)
	}
	for _, r := range results {
		if err := checkClaims(r, run, pulls); err != nil {
			return err
		}
	}
	// If the run failed and no result is red, then something else went wrong, and no result may be shown as green.
	anyRed := slices.ContainsFunc(results, func(r *result.Result) bool { return r.Status != result.OK })
	unexplained := run.Conclusion != "success" && !anyRed
	for _, r := range results {
		r.Origin.RunID = run.ID
		r.Origin.Attempt = run.Attempt
		r.Origin.Commit = ""
		if r.Origin.PullRequest != 0 && len(pulls) == 0 {
			into.Warn(result.PublishFailed,
				"No open pull request has the head %s any more, so no comment was posted.", run.HeadSHA)
			r.Origin.PullRequest = 0
		}
		if unexplained {
			r.Fail(result.Errorf(result.RunFailed,
				"The tests reported success, but their workflow run ended as %s. See that run.", run.Conclusion))
			r.Decide()
		}
		for _, failure := range p.Post(ctx, r, p.Context.TriggeringWorkflow()) {
			into.Fail(result.Errorf(result.GitHubError, "%s", failure.Message))
		}
	}
	return nil
}

// readResults returns the latest attempt's result of each job.
func readResults(dir string) ([]*result.Result, error) {
	// Glob fails only on a malformed pattern.
	pattern := "**/" + envelope.FileName
	names, _ := doublestar.Glob(os.DirFS(dir), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	byJob := map[string]*result.Result{}
	for _, name := range names {
		r, err := envelope.Read(filepath.Join(dir, name))
		var coded *result.Problem
		if errors.As(err, &coded) {
			return nil, err
		}
		if err != nil {
			return nil, result.Errorf(result.ArtifactRefused,
				"The result cannot be read: %v. Run the tests again.", err)
		}
		if r.Origin == nil {
			continue
		}
		if known := byJob[r.Origin.Job]; known == nil || known.Origin.Attempt < r.Origin.Attempt {
			byJob[r.Origin.Job] = r
		}
		if len(byJob) > maxRelayed {
			return nil, result.Errorf(result.LimitExceeded,
				"The run has results of more than %d jobs. "+
					"Give some of them a name, and publish each name in a step of its own.", maxRelayed)
		}
	}
	if len(byJob) == 0 {
		return nil, result.Errorf(result.ArtifactRefused,
			"The run left no result to publish. Check that its merge ran with the same name input, "+
				"and that this job has the permission actions: read.")
	}
	var results []*result.Result
	for _, job := range sets.Keys(byJob) {
		results = append(results, byJob[job])
	}
	return results, nil
}

// checkClaims refuses a result whose commit, pull request or status is not what the event and its own content say.
func checkClaims(r *result.Result, run *actions.WorkflowRun, pulls []int) error {
	claimed := r.Status
	r.Decide()
	switch {
	case r.Origin.HeadSHA != run.HeadSHA:
		return result.Errorf(result.ArtifactRefused,
			"The result names the commit %.40q, and the run was for %s. Nothing was posted.",
			r.Origin.HeadSHA, run.HeadSHA)
	case len(pulls) > 0 && !slices.Contains(pulls, r.Origin.PullRequest):
		return result.Errorf(result.ArtifactRefused,
			"The result names pull request %d, and the run's commit is the head of %v. Nothing was posted.",
			r.Origin.PullRequest, pulls)
	case claimed != r.Status:
		return result.Errorf(result.ArtifactRefused,
			"The result's status does not follow from its content. Nothing was posted.")
	}
	return nil
}
