// Package github makes every call of GitHub's REST API, and retries them without posting anything twice.
package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	api "github.com/google/go-github/v66/github"
	"github.com/hashicorp/go-retryablehttp"
)

const (
	tries          = 3
	requestTimeout = 30 * time.Second
	firstBackoff   = 250 * time.Millisecond
	// defaultWait is what GitHub's docs ask for after a rate limit that does not say how long to wait.
	defaultWait = time.Minute
	// longestWait keeps a job from being billed for idling until an hourly limit resets.
	longestWait = 2 * time.Minute
	pageSize    = 100
	maxPages    = 100
)

// ErrDenied marks a token without the permission, as on a pull request from a fork.
var ErrDenied = errors.New("the token may not do this")

// Client talks to one repository.
type Client struct {
	api         *api.Client
	owner, repo string
}

// New returns a client. apiURL is github.com's or an Enterprise Server's, and repository is owner/name.
func New(apiURL, token, repository string) (*Client, error) {
	owner, repo, named := strings.Cut(repository, "/")
	base, err := url.Parse(strings.TrimSuffix(apiURL, "/") + "/")
	if err != nil || base.Host == "" || !named {
		return nil, errors.New("GITHUB_API_URL or GITHUB_REPOSITORY is not set as a runner sets it")
	}
	retrying := retryablehttp.NewClient()
	retrying.Logger = nil
	retrying.RetryMax = tries - 1
	retrying.ErrorHandler = retryablehttp.PassthroughErrorHandler
	retrying.HTTPClient.Timeout = requestTimeout
	retrying.CheckRetry = shouldRetry
	retrying.Backoff = func(_, _ time.Duration, try int, response *http.Response) time.Duration {
		if wait, limited := rateLimitWait(response); limited {
			return wait
		}
		return firstBackoff << try
	}
	client := api.NewClient(retrying.StandardClient()).WithAuthToken(token)
	client.BaseURL = base
	client.UserAgent = "kmp-test"
	return &Client{api: client, owner: owner, repo: repo}, nil
}

// notRepeatable is a context key. It marks a request that would add a second thing if it were sent again.
type notRepeatable struct{}

// shouldRetry repeats a request that met a rate limit, or one that failed and is safe to repeat.
func shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if wait, limited := rateLimitWait(response); limited {
		return wait <= longestWait, ctx.Err()
	}
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	failed := err != nil || response.StatusCode >= http.StatusInternalServerError
	return failed && ctx.Value(notRepeatable{}) == nil, nil
}

// rateLimitWait recognises a rate limit, and says how long to wait. A missing permission has the status 403 too.
func rateLimitWait(response *http.Response) (wait time.Duration, limited bool) {
	if response == nil ||
		response.StatusCode != http.StatusForbidden && response.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, err := strconv.ParseInt(response.Header.Get("X-Ratelimit-Reset"), 10, 64)
	if err == nil && response.Header.Get("X-Ratelimit-Remaining") == "0" {
		return max(0, time.Until(time.Unix(reset, 0))+time.Second), true
	}
	if response.StatusCode == http.StatusTooManyRequests {
		return defaultWait, true
	}
	refusal := api.CheckResponse(response) // This leaves the body readable.
	return defaultWait, strings.Contains(strings.ToLower(refusal.Error()), "rate limit")
}

// sendOnce makes a request that adds something. When the reply is lost or a 5xx, the request may have
// taken effect all the same. It is therefore repeated only after tookEffect has shown that it did not.
func sendOnce(ctx context.Context, send func(context.Context) error, tookEffect func() (bool, error)) error {
	for try := 0; ; try++ {
		err := send(context.WithValue(ctx, notRepeatable{}, true))
		if status := statusOf(err); err == nil || status != 0 && status < http.StatusInternalServerError {
			return classify(err)
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(firstBackoff << try):
		}
		done, checkErr := tookEffect()
		if done {
			return nil
		}
		if checkErr != nil || try == tries-1 {
			return err
		}
	}
}

// statusOf is 0 when there was no reply.
func statusOf(err error) int {
	var refused *api.ErrorResponse
	var primary *api.RateLimitError
	var secondary *api.AbuseRateLimitError
	switch {
	case errors.As(err, &refused):
		return refused.Response.StatusCode
	case errors.As(err, &primary), errors.As(err, &secondary):
		return http.StatusTooManyRequests
	}
	return 0
}

func classify(err error) error {
	if statusOf(err) == http.StatusForbidden && !strings.Contains(strings.ToLower(err.Error()), "rate limit") {
		return fmt.Errorf("%w: %w", ErrDenied, err)
	}
	return err
}

// allPages follows the Link header.
func allPages[T any](list func(api.ListOptions) ([]T, *api.Response, error)) ([]T, error) {
	var all []T
	for page, n := 1, 0; page != 0 && n < maxPages; n++ {
		items, response, err := list(api.ListOptions{Page: page, PerPage: pageSize})
		if err != nil {
			return nil, classify(err)
		}
		all = append(all, items...)
		page = response.NextPage
	}
	return all, nil
}
