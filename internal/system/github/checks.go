package github

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"

	api "github.com/google/go-github/v66/github"

	"github.com/kmp-test-action/kmp-test-action/annotate"
)

// GitHub counts a summary in bytes, whatever its documentation says.
const (
	MaxSummaryBytes       = 65_535
	annotationsPerRequest = 50
)

// Check is a finished check run.
type Check struct {
	Name, HeadSHA, Conclusion string
	Title, Summary            string
	Annotations               []annotate.Annotation
}

// PostCheck creates a check run, and returns how many of its annotations were posted, also with an error.
// It is created complete, because a workflow's token may not change a conclusion afterwards.
func (c *Client) PostCheck(ctx context.Context, check Check) (posted int, err error) {
	batches := slices.Collect(slices.Chunk(check.Annotations, annotationsPerRequest))
	if len(batches) == 0 {
		batches = append(batches, nil)
	}
	id, err := c.createCheck(ctx, check, batches[0])
	if statusOf(err) == http.StatusUnprocessableEntity && batches[0] != nil {
		// The verdict matters more than the annotations that may be the cause.
		id, err = c.createCheck(ctx, check, nil)
	} else if err == nil {
		posted, batches = len(batches[0]), batches[1:]
	}
	if err != nil {
		return 0, err
	}
	for _, batch := range batches {
		err := once(ctx, func(ctx context.Context) error {
			_, _, err := c.api.Checks.UpdateCheckRun(
				ctx,
				c.owner,
				c.repo,
				id,
				api.UpdateCheckRunOptions{Name: check.Name, Output: output(check, batch)},
			)
			return err
		}, func() (bool, error) {
			run, _, err := c.api.Checks.GetCheckRun(ctx, c.owner, c.repo, id)
			return run.GetOutput().GetAnnotationsCount() > posted, err
		})
		if err != nil {
			return posted, err
		}
		posted += len(batch)
	}
	return posted, nil
}

func (c *Client) createCheck(ctx context.Context, check Check, batch []annotate.Annotation) (id int64, err error) {
	externalID := "kmp-test-" + rand.Text() // finds the check run again after a lost reply
	err = once(ctx, func(ctx context.Context) error {
		run, _, err := c.api.Checks.CreateCheckRun(ctx, c.owner, c.repo, api.CreateCheckRunOptions{
			Name: check.Name, HeadSHA: check.HeadSHA, ExternalID: &externalID,
			Status: api.String("completed"), Conclusion: &check.Conclusion, Output: output(check, batch),
		})
		id = run.GetID()
		return err
	}, func() (bool, error) {
		runs, err := allPages(func(page api.ListOptions) ([]*api.CheckRun, *api.Response, error) {
			found, response, err := c.api.Checks.ListCheckRunsForRef(ctx, c.owner, c.repo, check.HeadSHA,
				&api.ListCheckRunsOptions{CheckName: &check.Name, Filter: api.String("all"), ListOptions: page})
			if err != nil {
				return nil, nil, err
			}
			return found.CheckRuns, response, nil
		})
		if i := slices.IndexFunc(
			runs,
			func(run *api.CheckRun) bool { return run.GetExternalID() == externalID },
		); i >= 0 {
			id = runs[i].GetID()
		}
		return id != 0, err
	})
	return id, err
}

func output(check Check, batch []annotate.Annotation) *api.CheckRunOutput {
	out := &api.CheckRunOutput{Title: &check.Title, Summary: &check.Summary}
	for _, a := range batch {
		a = a.Bounded()
		annotation := &api.CheckRunAnnotation{
			Path: &a.Path, StartLine: &a.StartLine, EndLine: &a.EndLine, AnnotationLevel: api.String(string(a.Level)),
			Title: &a.Title, Message: &a.Message, RawDetails: &a.RawDetails,
		}
		if a.Column > 0 {
			annotation.StartColumn, annotation.EndColumn = &a.Column, &a.Column
		}
		out.Annotations = append(out.Annotations, annotation)
	}
	return out
}
