package run

import (
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/redact"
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

func TestAnAttachmentIsMaskedInAnyEncodingAndInItsName(t *testing.T) {
	folder := testkit.NewDir(t, nil)
	r := attacher(folder)
	r.Build.Redactor = redact.New(nil, nil, "tok-12345678")
	testkit.Must(t, r.attach("attached", "tok-12345678.log", []byte("caf\xE9 tok-12345678")))
	testkit.Equal(t, "content", folder.Read("attachments/___.log"), "caf\xE9 ***")
}
