package github

import (
	"context"
	"strings"
	"sync"

	api "github.com/google/go-github/v66/github"
)

// MaxCommentBytes is GitHub's limit on a comment.
const MaxCommentBytes = 65_536

// Comment is a comment of ours on a pull request.
type Comment struct {
	ID   int64
	Body string
}

// FindComment returns the comment that starts with marker, or nil. Only one from an app or this token's user counts.
func (c *Client) FindComment(ctx context.Context, pull int, marker string) (*Comment, error) {
	comments, err := allPages(func(page api.ListOptions) ([]*api.IssueComment, *api.Response, error) {
		return c.api.Issues.ListComments(ctx, c.owner, c.repo, pull, &api.IssueListCommentsOptions{ListOptions: page})
	})
	self := sync.OnceValue(func() string {
		user, _, _ := c.api.Users.Get(ctx, "") // An app's token has no user, so this fails for one.
		return user.GetLogin()
	})
	for _, comment := range comments {
		author := comment.GetUser()
		isApp := strings.HasSuffix(author.GetLogin(), "[bot]") || author.GetType() == "Bot"
		if strings.HasPrefix(comment.GetBody(), marker) && (isApp || author.GetLogin() == self()) {
			return &Comment{ID: comment.GetID(), Body: comment.GetBody()}, nil
		}
	}
	return nil, err
}

// CreateComment adds a comment whose body starts with marker.
func (c *Client) CreateComment(ctx context.Context, pull int, marker, body string) error {
	send := func(ctx context.Context) error {
		_, _, err := c.api.Issues.CreateComment(ctx, c.owner, c.repo, pull, &api.IssueComment{Body: &body})
		return err
	}
	tookEffect := func() (bool, error) {
		found, err := c.FindComment(ctx, pull, marker)
		return found != nil, err
	}
	return sendOnce(ctx, send, tookEffect)
}

// UpdateComment replaces a comment's body.
func (c *Client) UpdateComment(ctx context.Context, id int64, body string) error {
	_, _, err := c.api.Issues.EditComment(ctx, c.owner, c.repo, id, &api.IssueComment{Body: &body})
	return classify(err)
}

// PullsWithHead returns the open pull requests from a repository's branch whose head is this commit.
// It goes by the branch, because GitHub does not link a fork's commits to their pull requests.
func (c *Client) PullsWithHead(ctx context.Context, headRepository, branch, sha string) ([]int, error) {
	options := api.PullRequestListOptions{State: "open"}
	if owner, _, _ := strings.Cut(headRepository, "/"); owner != "" && branch != "" {
		options.Head = owner + ":" + branch
	}
	pulls, err := allPages(func(page api.ListOptions) ([]*api.PullRequest, *api.Response, error) {
		options.ListOptions = page
		return c.api.PullRequests.List(ctx, c.owner, c.repo, &options)
	})
	var numbers []int
	for _, pull := range pulls {
		if pull.GetHead().GetSHA() == sha {
			numbers = append(numbers, pull.GetNumber())
		}
	}
	return numbers, err
}
