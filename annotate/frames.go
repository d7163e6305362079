package annotate

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// frame is one line of a trace that has a line number. It has either a path, or a class and a file name.
type frame struct {
	// symbol is the class and the function, joined as the platform does.
	symbol string
	file   string
	line   int
	isPath bool
	// cause counts the "Caused by" lines above the frame.
	cause int
}

var position = regexp.MustCompile(`^(.+\.(?:kts?|java|groovy|scala)):(\d{1,9})(?::\d+)?$`)

func parseFrames(trace string) []frame {
	var frames []frame
	cause := 0
	for line := range strings.Lines(trace) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "Caused by:") {
			cause++
		}
		text, isFrame := strings.CutPrefix(line, "at ")
		if !isFrame {
			continue
		}
		symbol, where := splitFrame(text)
		found := position.FindStringSubmatch(where)
		if found == nil {
			continue
		}
		f := frame{symbol: symbol, file: found[1], cause: cause, isPath: strings.ContainsAny(found[1], `/\`)}
		f.line, _ = strconv.Atoi(found[2])
		if f.isPath {
			f.file = localPath(f.file)
		} else {
			// The JVM can put a class loader or a module in front, such as app// or java.base@17/.
			f.symbol = f.symbol[strings.LastIndexByte(f.symbol, '/')+1:]
		}
		frames = append(frames, f)
	}
	return frames
}

// splitFrame takes the position from the last balanced parentheses, since names and paths can hold parentheses too.
func splitFrame(text string) (symbol, where string) {
	if !strings.HasSuffix(text, ")") {
		return "", text
	}
	depth := 0
	for i := len(text) - 1; i >= 0; i-- {
		switch text[i] {
		case ')':
			depth++
		case '(':
			depth--
			if depth == 0 {
				return strings.TrimSpace(text[:i]), text[i+1 : len(text)-1]
			}
		}
	}
	return "", text
}

// localPath turns a file URL into a path.
func localPath(location string) string {
	path, isURL := strings.CutPrefix(location, "file://")
	if decoded, err := url.PathUnescape(path); isURL && err == nil {
		return decoded
	}
	return path
}

// class is the class of a JVM frame.
func (f frame) class() string { return f.symbol[:max(0, strings.LastIndexByte(f.symbol, '.'))] }

// splitClass splits a class name into its package and the names from the outermost class inwards.
// Native and JS join nested classes with dots, so a capital letter marks where the package ends.
func splitClass(class string) (pkg string, names []string) {
	outer, nested, _ := strings.Cut(class, "$")
	parts := strings.Split(outer, ".")
	first := len(parts) - 1
	for first > 0 && startsUpper(parts[first-1]) {
		first--
	}
	names = parts[first:]
	if nested != "" {
		names = append(names, strings.Split(nested, "$")...)
	}
	return strings.Join(parts[:first], "."), names
}

func startsUpper(name string) bool { return name != "" && name[0] >= 'A' && name[0] <= 'Z' }
