package run

import (
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
)

func attacher(dir testkit.Dir) *folder {
	return &folder{dir: dir.Root, manifest: &shardfile.Shard{}}
}

func TestAFileThatCannotBeReadIsNotAttached(t *testing.T) {
	dir := testkit.NewDir(t, nil)
	r := attacher(dir)
	testkit.Equal(t, "it fails", r.attachFile("gone.txt", dir.Path("gone.txt")) != nil, true)
	testkit.Equal(t, "attachments", len(r.manifest.Attachments), 0)
}

func TestAnAttachmentIsMaskedInAnyEncodingAndInItsName(t *testing.T) {
	dir := testkit.NewDir(t, nil)
	r := attacher(dir)
	r.redactor = redact.New(nil, nil, "tok-12345678")
	testkit.Must(t, r.attach("attached", "tok-12345678.log", []byte("caf\xE9 tok-12345678")))
	testkit.Equal(t, "content", dir.Read("attachments/___.log"), "caf\xE9 ***")
}
