package run

import (
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/testkit"
)

func attacher(folder testkit.Dir) *runner {
	return &runner{Request: Request{Shard: &planfile.Shard{ID: "a"}}, dir: folder.Root, manifest: &shardfile.Shard{}}
}

func TestAFileThatCannotBeReadIsNotAttached(t *testing.T) {
	folder := testkit.NewDir(t, nil)
	r := attacher(folder)
	testkit.Equal(t, "it fails", r.attachFile("gone.txt", folder.Path("gone.txt")) != nil, true)
	testkit.Equal(t, "attachments", len(r.manifest.Attachments), 0)
}
