package blob

import (
	"encoding/json"
	"os"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

// saved returns a blob as it comes back from JSON, and the name of its file.
func saved(dir Dir, content string) (Blob, string) {
	made := Of([]byte(content))
	Must(dir.T, made.Save(dir.Root))
	text, err := json.Marshal(made)
	Must(dir.T, err)
	var read Blob
	Must(dir.T, json.Unmarshal(text, &read))
	return read.In(dir.Root), made.hash
}

func wantContent(t *testing.T, b Blob, want string) {
	t.Helper()
	content, err := b.Read()
	Must(t, err)
	Equal(t, "content", string(content), want)
}

func wantUnreadable(t *testing.T, b Blob) {
	t.Helper()
	if content, err := b.Read(); err == nil {
		t.Errorf("it was read as %q", content)
	}
}

func TestContentComesBackFromItsFile(t *testing.T) {
	b, _ := saved(NewDir(t, nil), "probes")
	wantContent(t, b, "probes")
}

func TestADamagedFileIsRefused(t *testing.T) {
	dir := NewDir(t, nil)
	b, name := saved(dir, "probes")
	dir.Write(name, "prober")
	wantUnreadable(t, b)
}

func TestSavingMendsADamagedFile(t *testing.T) {
	dir := NewDir(t, nil)
	b, name := saved(dir, "probes")
	dir.Write(name, "pro")
	Must(t, Of([]byte("probes")).Save(dir.Root))
	wantContent(t, b, "probes")
}

func TestALinkIsNotFollowed(t *testing.T) {
	dir := NewDir(t, map[string]string{"elsewhere": "probes"})
	b, name := saved(dir, "probes")
	dir.Remove(name)
	Must(t, os.Symlink(dir.Path("elsewhere"), dir.Path(name)))
	wantUnreadable(t, b)
}

func TestJSONCannotNameAPath(t *testing.T) {
	var b Blob
	if json.Unmarshal([]byte(`"../results.json"`), &b) == nil {
		t.Errorf("it was taken as %q", b.hash)
	}
}

func TestPruningRemovesOnlyOtherBlobs(t *testing.T) {
	dir := NewDir(t, map[string]string{"notes.txt": "mine"})
	kept, _ := saved(dir, "kept")
	dropped, _ := saved(dir, "dropped")
	Must(t, Prune(dir.Root, []Blob{kept}))
	wantContent(t, kept, "kept")
	wantUnreadable(t, dropped)
	Equal(t, "the user's file", dir.Read("notes.txt"), "mine")
}
