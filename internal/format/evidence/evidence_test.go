package evidence

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func pack(t testing.TB, fill func(*Writer)) string {
	sealed, err := Write(filepath.Join(t.TempDir(), FileName), time.Unix(1e9, 0), fill)
	Must(t, err)
	return sealed.File
}

func TestALogThatRepeatsItselfIsNoBomb(t *testing.T) {
	opened, err := Open(pack(t, func(w *Writer) { w.AddBytes("gradle.log", make([]byte, 2*freeBytes)) }), "")
	Must(t, err)
	Must(t, opened.Close())
}

func TestANewerPackIsRefused(t *testing.T) {
	_, err := Open(pack(t, func(w *Writer) { w.Format++ }), "")
	Equal(t, "code", result.Problems(err)[0].Code, result.FormatUnsupported)
}

// What opens has the content that was sealed, and any name that is made safe can be packed.
func FuzzOpen(f *testing.F) {
	sealed, err := os.ReadFile(pack(f, func(w *Writer) { w.AddBytes("a/b", []byte("content")) }))
	Must(f, err)
	f.Add(sealed, `../C:\a/./b`)
	file := filepath.Join(f.TempDir(), FileName)
	f.Fuzz(func(t *testing.T, archive []byte, name string) {
		if safe := SafeName("a/" + name); !filepath.IsLocal(safe) || SafeName(safe) != safe {
			t.Fatalf("%q is not safe", safe)
		}
		Must(t, os.WriteFile(file, archive, 0o600))
		if opened, err := Open(file, ""); err == nil {
			content, err := opened.Read("a/b")
			Must(t, errors.Join(err, opened.Close()))
			Equal(t, "content", string(content), "content")
		}
	})
}
