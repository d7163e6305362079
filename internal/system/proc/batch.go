package proc

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// MaxBatchLine is the longest line that cmd.exe reads, less room for what a script puts around its arguments.
const MaxBatchLine = 7000

// IsBatch reports whether Windows would give a program to cmd.exe.
func IsBatch(program string) bool {
	return slices.Contains([]string{".bat", ".cmd"}, strings.ToLower(path.Ext(program)))
}

var backslashesBeforeQuote = regexp.MustCompile(`(\\+)("|$)`)

// BatchLine is the arguments for cmd.exe that start a batch file. cmd.exe has rules of its own, which Go's quoting does not follow.
// Every word is quoted, which also keeps Java from expanding a *.
func BatchLine(args []string) (string, error) {
	words := make([]string, len(args))
	for i, arg := range args {
		if strings.ContainsAny(arg, "\r\n\x00") {
			return "", fmt.Errorf("a batch file cannot be given %q, which has a line break", arg)
		}
		// Nothing escapes a % here. An empty part of the variable cd after it keeps a name from following.
		arg = strings.NewReplacer(`"`, `""`, "%", "%%cd:~,%").
			Replace(backslashesBeforeQuote.ReplaceAllString(arg, "$1$1$2"))
		words[i] = `"` + arg + `"`
	}
	return `/e:on /v:off /d /s /c "` + strings.Join(words, " ") + `"`, nil
}
