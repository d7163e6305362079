// Package publish is the last step: it shows a result on GitHub, as a check run, a comment and a job summary.
// An output that fails changes neither the verdict nor the other outputs.
package publish

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/system/github"
	"github.com/kmp-test-action/kmp-test-action/internal/view/annotations"
	"github.com/kmp-test-action/kmp-test-action/internal/view/markdown"
	"github.com/kmp-test-action/kmp-test-action/internal/view/wording"
)

// MaxAnnotations keeps a run to 20 requests for annotations, well within GitHub's 80 writes a minute.
const MaxAnnotations = 1000

// maxLogMessageBytes is the length beyond which the runner cuts an annotation's message.
const maxLogMessageBytes = 4000

// Publisher posts the results of one workflow.
type Publisher struct {
	Action *actions.Action
	// Context is the job that posts.
	Context *actions.Context
	Token   string
	Name    string
}

// Post puts a result on its commit and pull request, and returns a warning for each output that failed.
// The workflow is the name of the one that made the result.
func (p Publisher) Post(ctx context.Context, r *result.Result, workflow string) []result.Problem {
	var warnings []result.Problem
	note := func(output, permission string, err error) {
		if err != nil {
			warnings = append(warnings, *notPosted(output, permission, err))
		}
	}
	notes := annotations.List(r)
	posted := 0
	client, err := p.client()
	if err == nil {
		posted, err = p.postCheck(ctx, client, r, notes)
	}
	note("check run", "checks", err)
	if err != nil {
		posted += p.annotateLog(notes[posted:])
	}
	if client != nil && r.Origin.PullRequest != 0 {
		note("comment", "pull-requests", p.postComment(ctx, client, r, workflow, len(notes)-posted))
	}
	return warnings
}

// notPosted explains why an output is missing. The permission is the one that the output needs.
func notPosted(output, permission string, err error) *result.Problem {
	if errors.Is(err, github.ErrDenied) {
		return result.Errorf(result.PublishDenied,
			"The %s was not posted, because the token is read-only. "+
				"Give the job the permission %s: write, or for forks, add the publish workflow.", output, permission)
	}
	return result.Errorf(result.PublishFailed,
		"The %s was not posted whole: %v. The job summary has the result.", output, err)
}

func (p Publisher) client() (*github.Client, error) {
	if p.Token == "" {
		return nil, errors.New("there is no token; set github-token, or GITHUB_TOKEN for the command line")
	}
	return github.New(p.Context.APIURL, p.Token, p.Context.Repository)
}

func (p Publisher) page(r *result.Result, brief bool, maxBytes, unannotated int) markdown.Page {
	page := markdown.Page{Name: p.Name, Brief: brief, MaxBytes: maxBytes, Unannotated: unannotated}
	if origin := r.Origin; origin != nil && p.Context.Repository != "" {
		repository := p.Context.ServerURL + "/" + p.Context.Repository
		page.Links = markdown.Links{
			Repository: repository,
			Commit:     origin.Commit,
			Head:       origin.HeadSHA,
			Run:        fmt.Sprintf("%s/actions/runs/%d", repository, origin.RunID),
		}
	}
	return page
}

// Summarise writes the job summary.
func (p Publisher) Summarise(r *result.Result) error {
	return p.Action.AddStepSummary(markdown.Render(r, p.page(r, false, actions.MaxSummaryBytes, 0)))
}

func (p Publisher) postCheck(
	ctx context.Context,
	client *github.Client,
	r *result.Result,
	notes []annotate.Annotation,
) (int, error) {
	kept := notes[:min(len(notes), MaxAnnotations)]
	check := github.Check{
		Name:        "kmp-test",
		HeadSHA:     r.Origin.HeadSHA,
		Title:       wording.Headline(r),
		Summary:     markdown.Render(r, p.page(r, false, github.MaxSummaryBytes, len(notes)-len(kept))),
		Annotations: kept,
	}
	if p.Name != "" {
		check.Name += " (" + phrase.Truncate(p.Name, 80) + ")"
	}
	switch r.Status {
	case result.OK:
		check.Conclusion = "success"
	case result.Cancelled:
		check.Conclusion = "cancelled"
	default:
		check.Conclusion = "failure"
	}
	return client.PostCheck(ctx, check)
}

// annotateLog falls back to workflow commands, which need no permission, and returns how many it wrote.
func (p Publisher) annotateLog(notes []annotate.Annotation) int {
	written := map[annotate.Level]int{}
	for _, a := range notes {
		if written[a.Level] == actions.MaxAnnotationsPerLevel {
			continue
		}
		written[a.Level]++
		at := p.Action.WithFieldsMap(map[string]string{
			"file":    a.Path,
			"line":    strconv.Itoa(a.StartLine),
			"endLine": strconv.Itoa(a.EndLine),
			"title":   a.Title,
		})
		message := phrase.Truncate(a.Message, maxLogMessageBytes)
		if a.Level == annotate.LevelFailure {
			at.Errorf("%s", message)
		} else {
			at.Warningf("%s", message)
		}
	}
	return written[annotate.LevelFailure] + written[annotate.LevelWarning]
}

// postComment keeps one comment for each workflow, job and name. Its marker says which run wrote it,
// so that a slow or re-run older one cannot overwrite a newer.
func (p Publisher) postComment(
	ctx context.Context,
	client *github.Client,
	r *result.Result,
	workflow string,
	unannotated int,
) error {
	origin := r.Origin
	key := "<!-- kmp-test:" + store.Hash(workflow, origin.Job, p.Name) + " "
	const stamp = "run:%d attempt:%d -->\n"
	marker := key + fmt.Sprintf(stamp, origin.RunID, origin.Attempt)
	body := marker + markdown.Render(r, p.page(r, true, github.MaxCommentBytes-len(marker), unannotated))

	existing, err := client.FindComment(ctx, origin.PullRequest, key)
	if err != nil {
		return err
	}
	if existing == nil {
		return client.CreateComment(ctx, origin.PullRequest, key, body)
	}
	var run int64
	var attempt int
	// If someone edited the marker, both numbers stay 0, and the comment counts as old.
	_, _ = fmt.Sscanf(existing.Body[len(key):], stamp, &run, &attempt)
	if run > origin.RunID || run == origin.RunID && attempt > origin.Attempt {
		return nil
	}
	return client.UpdateComment(ctx, existing.ID, body)
}
