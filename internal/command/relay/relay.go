// Package relay has the command publish, which posts the result of a run that had no token to post with.
package relay

import (
	"cmp"
	"context"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Publish is the command.
type Publish struct {
	Results options.Results `embed:""`
}

// Run implements session.Command.
func (p *Publish) Run(ctx context.Context, s *session.Session) error {
	s.Result.Subject = result.OfPublishing
	s.Sinks.Summary = true
	return s.Publisher().Relay(ctx, cmp.Or(p.Results.Dir, s.Workspace.StatePath()), s.Result)
}
