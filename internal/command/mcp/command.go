package mcp

import (
	"context"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
)

// Serve is the command. Its flags go to each command that a tool runs.
type Serve struct {
	Gradle options.Gradle `embed:"" group:"Gradle"`
}

// Run answers a client until it leaves.
func (*Serve) Run(ctx context.Context, s *session.Session) error {
	return serve(ctx, s.Stdin, s.Stdout, s.Workspace, s.Invoke)
}
