// Package update has the command that replaces this program with the latest release.
package update

import (
	"context"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
)

// Update is the command.
type Update struct {
	DryRun options.DryRun `embed:""`
}

// Run implements session.Command.
func (u *Update) Run(ctx context.Context, s *session.Session) (err error) {
	s.Result.Update, err = s.Updater.Update(ctx, u.DryRun.Enabled)
	return err
}
