package scaffold

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/command/build"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
)

// Init is the command.
type Init struct {
	Probe  options.Probe  `embed:"" group:"Gradle"`
	Gradle options.Gradle `embed:"" group:"Gradle"`
}

// Run implements session.Command.
func (i *Init) Run(ctx context.Context, s *session.Session) error {
	b, err := build.Open(s, i.Gradle, options.Machine{}, gradle.Extent{})
	if err != nil {
		return err
	}
	defer b.Close()
	model, err := b.Inspect(ctx, i.Probe)
	if err != nil {
		return err
	}
	fitted := Build{
		Dir:    s.Workspace.Project,
		Branch: "main",
		Java:   model.Java,
		Legs:   b.TestedLegs(model),
		Checks: project.TaskNames(model.ChecksBesides(model.LegTasks())),
	}
	if repo := s.Workspace.Git; repo != nil && repo.DefaultBranch(ctx) != "" {
		fitted.Branch = strings.TrimPrefix(repo.DefaultBranch(ctx), "origin/")
	}
	s.Result.Written, err = Write(filepath.Join(s.Workspace.Root, ".github", "workflows"), fitted)
	return err
}
