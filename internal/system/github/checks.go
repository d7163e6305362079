package github

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"

	api "github.com/google/go-github/v66/github"

	"github.com/kmp-test-action/kmp-test-action/annotate"
)

const (
	// MaxSummaryBytes is the limit on a check run's summary. GitHub's docs say characters, but it counts bytes.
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
		// An annotation may be what GitHub refused. The verdict matters more, so try again without them.
		id, err = c.createCheck(ctx, check, nil)
	} else if err == nil {
		posted = len(batches[0])
		batches = batches[1:]
	}
	if err != nil {
		return 0, err
	}
	for _, batch := range batches {
		send := func(ctx context.Context) error {
			update := api.UpdateCheckRunOptions{Name: check.Name, Output: output(check, batch)}
			_, _, err := c.api.Checks.UpdateCheckRun(ctx, c.owner, c.repo, id, update)
			return err
		}
		tookEffect := func() (bool, error) {
			run, _, err := c.api.Checks.GetCheckRun(ctx, c.owner, c.repo, id)
			return run.GetOutput().GetAnnotationsCount() > posted, err
		}
		if err := sendOnce(ctx, send, tookEffect); err != nil {
			return posted, err
		}
		posted += len(batch)
	}
	return posted, nil
}

func (c *Client) createCheck(ctx context.Context, check Check, batch []annotate.Annotation) (id int64, err error) {
	// If the reply is lost, this id lets us find the check run again.
	externalID := "kmp-test-" + rand.Text()
	send := func(ctx context.Context) error {
		run, _, err := c.api.Checks.CreateCheckRun(ctx, c.owner, c.repo, api.CreateCheckRunOptions{
			Name: check.Name, HeadSHA: check.HeadSHA, ExternalID: &externalID,
			Status: api.String("completed"), Conclusion: &check.Conclusion, Output: output(check, batch),
		})
		id = run.GetID()
		return err
	}
	tookEffect := func() (bool, error) {
		var err error
		id, err = c.findCheck(ctx, check, externalID)
		return id != 0, err
	}
	err = sendOnce(ctx, send, tookEffect)
	return id, err
}

// findCheck returns the id of the check run that has this external id, or 0.
func (c *Client) findCheck(ctx context.Context, check Check, externalID string) (int64, error) {
	runs, err := allPages(func(page api.ListOptions) ([]*api.CheckRun, *api.Response, error) {
		options := &api.ListCheckRunsOptions{CheckName: &check.Name, Filter: api.String("all"), ListOptions: page}
		found, response, err := c.api.Checks.ListCheckRunsForRef(ctx, c.owner, c.repo, check.HeadSHA, options)
		if err != nil {
			return nil, nil, err
		}
		return found.CheckRuns, response, nil
	})
	for _, run := range runs {
		if run.GetExternalID() == externalID {
			return run.GetID(), nil
		}
	}
	return 0, err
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
