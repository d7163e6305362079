package redact

import (
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/testkit"
)

func TestWhatIsMasked(t *testing.T) {
	r := New(map[string]string{
		"DEPLOY_TOKEN": "tok-12345678", "ORG_GRADLE_PROJECT_signingKey": "first line of key\nsecond line of key", "DB_PASSWORD": "a<b&c-secret",
		"PIN": "4711", "USE_TOKEN": "true", "TOKEN_FILE": "/run/token-file", "POSTGRES_PASSWORD": "postgres", "HOME": "/home/runner",
	}, []string{"pin"}, "given-directly")
	testkit.Equal(t, "text", r.String("tok-12345678 second line of key a&lt;b&amp;c-secret 4711 given-directly true /run/token-file postgres /home/runner"),
		"*** *** *** *** *** true /run/token-file postgres /home/runner")
}

func TestWriterMasksAcrossWrites(t *testing.T) {
	r := New(nil, nil, "secret-one", "secret-one-longer")
	text := "a secret-one-longer b\nsecret-onesecret-one " + strings.Repeat("x", 40) + "secret-one"
	for size := 1; size <= len(text); size++ {
		var out strings.Builder
		w := r.Writer(&out)
		for rest := text; rest != ""; rest = rest[min(size, len(rest)):] {
			_, err := w.Write([]byte(rest[:min(size, len(rest))]))
			testkit.Must(t, err)
		}
		testkit.Must(t, w.Close())
		testkit.Equal(t, "masked", out.String(), r.String(text))
	}
}
