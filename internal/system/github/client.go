// Package github owns every call of GitHub's REST API, and retrying them without posting anything twice.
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
	// GitHub asks for this wait after a rate limit that names none.
	unnamedWait = time.Minute
	// A job should not idle on the bill until an hourly limit resets.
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
	retrying.Logger, retrying.RetryMax, retrying.ErrorHandler = nil, tries-1, retryablehttp.PassthroughErrorHandler
	retrying.HTTPClient.Timeout = requestTimeout
	retrying.CheckRetry = shouldRetry
	retrying.Backoff = func(_, _ time.Duration, try int, response *http.Response) time.Duration {
		if wait, limited := rateLimitWait(response); limited {
			return wait
		}
		return firstBackoff << try
	}
	client := api.NewClient(retrying.StandardClient()).WithAuthToken(token)
	client.BaseURL, client.UserAgent = base, "kmp-test"
	return &Client{api: client, owner: owner, repo: repo}, nil
}

type addsKey struct{}

// adding marks a request that would add a second thing if it were repeated.
func adding(ctx context.Context) context.Context { return context.WithValue(ctx, addsKey{}, true) }

// shouldRetry repeats a request that was turned away, or one that is safe to repeat.
func shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if wait, limited := rateLimitWait(response); limited {
		return wait <= longestWait, ctx.Err()
	}
	return ctx.Value(addsKey{}) == nil && (err != nil || response.StatusCode >= http.StatusInternalServerError) &&
		ctx.Err() == nil, ctx.Err()
}

// rateLimitWait tells a rate limit from a missing permission, which is a 403 too.
func rateLimitWait(response *http.Response) (wait time.Duration, limited bool) {
	if response == nil ||
		response.StatusCode != http.StatusForbidden && response.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if reset, err := strconv.ParseInt(
		response.Header.Get("X-Ratelimit-Reset"),
		10,
		64,
	); err == nil &&
		response.Header.Get("X-Ratelimit-Remaining") == "0" {
		return max(0, time.Until(time.Unix(reset, 0))+time.Second), true
	}
	if response.StatusCode == http.StatusTooManyRequests {
		return unnamedWait, true
	}
	refusal := api.CheckResponse(response) // leaves the body readable
	return unnamedWait, strings.Contains(strings.ToLower(refusal.Error()), "rate limit")
}

// once makes a request that adds something. When the reply is lost or a 5xx, the request may have
// taken effect, so it is repeated only after landed has shown that it did not.
func once(ctx context.Context, send func(context.Context) error, landed func() (bool, error)) error {
	for try := 0; ; try++ {
		err := send(adding(ctx))
		if status := statusOf(err); err == nil || status != 0 && status < http.StatusInternalServerError {
			return classify(err)
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(firstBackoff << try):
		}
		if done, lookErr := landed(); done {
			return nil
		} else if lookErr != nil || try == tries-1 {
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
		all, page = append(all, items...), response.NextPage
	}
	return all, nil
}
