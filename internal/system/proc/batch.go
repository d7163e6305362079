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

// BatchLine returns the arguments with which cmd.exe starts a batch file. Go's quoting does not follow the rules of
// cmd.exe. Every word is quoted, which also keeps Java from expanding a *.
func BatchLine(args []string) (string, error) {
	// cmd.exe has no escape for %. Putting %cd:~,% after it, which expands to nothing, keeps it from starting a name.
	escaper := strings.NewReplacer(`"`, `""`, "%", "%%cd:~,%")
	words := make([]string, len(args))
	for i, arg := range args {
		if strings.ContainsAny(arg, "\r\n\x00") {
			return "", fmt.Errorf("a batch file cannot be given %q, which has a line break", arg)
		}
		arg = backslashesBeforeQuote.ReplaceAllString(arg, "$1$1$2")
		words[i] = `"` + escaper.Replace(arg) + `"`
	}
	return `/e:on /v:off /d /s /c "` + strings.Join(words, " ") + `"`, nil
}
