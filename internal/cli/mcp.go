package cli

import (
	"context"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/command/mcp"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// serve gives the server's own flags to each command that a tool runs. Standard output is the protocol's alone.
func (in invocation) serve(ctx context.Context, o *options.Options, err error) int {
	var w *workspace.Workspace
	if err == nil {
		w, err = workspace.Open(ctx, o.ProjectRoot, in.world(o).Env)
	}
	if err == nil {
		err = mcp.Serve(
			ctx,
			in.Stdin,
			in.Stdout,
			w,
			func(ctx context.Context, command string, flags []string, hear func(events.Event)) *result.Result {
				call := in
				call.Stdout, call.command, call.flags = in.Stderr, command, slices.Concat(in.flags, flags)
				call.env = in.env.With(
					proc.Env{"GITHUB_ACTIONS": ""},
				) // an agent's trial runs are not for the pull request
				o, err := options.Parse(call.command, call.flags, call.env, call.Dir)
				return call.execute(ctx, o, err, hear)
			},
		)
	}
	if ctx.Err() != nil {
		return 0
	}
	return reportOnStderr(in.Host, &result.Result{Errors: result.Problems(err)})
}
