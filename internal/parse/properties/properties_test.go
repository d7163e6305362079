package properties

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func TestRead(t *testing.T) {
	for _, tc := range []struct{ what, text, want string }{
		{"spaces around the value", "a = b  \n", "b"},
		{"a colon", "a: b", "b"},
		{"no separator but a space", "a b", "b"},
		{"comments", "#a=x\n!a=y\n", ""},
		{"a continued line", "a=-Xmx1g \\\n    -ea\n", "-Xmx1g -ea"},
		{"a continued line with CRLF", "a=-Xmx1g \\\r\n    -ea\r\n", "-Xmx1g -ea"},
		{"a continued line that looks like a property", "b=\\\na=x\n", ""},
		{"a backslash at the end of the file", "a=b\\", "b"},
		{"escapes", `a=C\:\\jdk\u00e9`, `C:\jdké`},
		{"quotes", `a=-Db="c d"`, `-Db="c d"`},
		{"the last value wins", "a=x\na=y\n", "y"},
		{"no expansion", "a=${a} ${HOME} ${", "${a} ${HOME} ${"},
		{"a byte order mark", "\uFEFFa=b", "b"},
		{"Latin-1 in another line", "# caf\xe9\nb=\xe9\na=b", "b"},
		{"a name without a value in another line", "b\nc=\na=b", "b"},
		{"a malformed escape", "a=b\nc=\\uZ", ""},
	} {
		t.Run(tc.what, func(t *testing.T) {
			file := NewDir(t, map[string]string{"file": tc.text}).Path("file")
			Equal(t, "the value of a", Read(file)["a"], tc.want)
		})
	}
}

func TestAnAbsentFileSetsNothing(t *testing.T) {
	Equal(t, "properties", Read(NewDir(t, nil).Path("absent")), nil)
}
