package annotate

import (
	"bufio"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Diagnostic is an error from a compiler, a processor or a build script.
type Diagnostic struct {
	// Path is as the tool wrote it: pass it to Sources.Resolve. It is "" for an error without a place.
	Path         string
	Line, Column int
	Message      string
	// Language is kotlin, java, groovy, ksp or gradle.
	Language string
}

// Limits on what Diagnostics returns.
const (
	MaxDiagnostics  = 1000
	maxMessageLines = 20
)

var (
	kotlinError    = regexp.MustCompile(`^e: (\[ksp\] )?(.+?\.(?:kts?|java)):(\d{1,9})(?::(\d{1,9}))?:?(?: |$)(.*)$`)
	oldKotlinError = regexp.MustCompile(`^e: (\[ksp\] )?(.+?\.kts?): \((\d{1,9}), (\d{1,9})\): (.*)$`)
	javaError      = regexp.MustCompile(`^(\S.*?\.java):(\d{1,9}): error: (.*)$`)
	groovyError    = regexp.MustCompile(`^(\S.*?\.groovy): (\d{1,9}): (.*)$`)
	scriptPlace    = regexp.MustCompile(`^(?:Build file|Settings file|Script|Precompiled script plugin) '(.+)' line: (\d{1,9})$`)
	// What ends a Kotlin message that spans lines.
	nextEntry  = regexp.MustCompile(`^([ew]: |> |\* |FAILURE:|BUILD |Note: |\d+ (errors?|warnings?|actionable)|$)`)
	javaDetail = regexp.MustCompile(`^\s+(symbol|location|required|found|reason):`)
	colour     = regexp.MustCompile(`\x1b\[[0-9;]*m`)
)

// Diagnostics reads the errors in a Gradle log, each once.
func Diagnostics(log io.Reader) ([]Diagnostic, error) {
	var parser logParser
	lines := bufio.NewReader(log)
	for len(parser.found) < MaxDiagnostics {
		line, err := lines.ReadString('\n')
		parser.take(colour.ReplaceAllString(strings.TrimRight(line, "\r\n"), ""))
		if err == io.EOF {
			break
		}
		if err != nil {
			return nil, err
		}
	}
	parser.finish()
	return parser.found, nil
}

type logParser struct {
	found []Diagnostic
	open  *Diagnostic
}

func (p *logParser) take(line string) {
	if started := startOf(line); started != nil {
		p.finish()
		p.open = started
		return
	}
	if p.open == nil {
		return
	}
	switch p.open.Language {
	case "gradle": // the place comes first, and the message under the next heading
		if line == "* What went wrong:" || line == "" {
			return
		}
		if !strings.HasPrefix(line, "* ") {
			p.extend(line)
			return
		}
	case "java": // skips the quoted source line and its caret
		if javaDetail.MatchString(line) {
			p.extend(strings.TrimSpace(line))
		}
		if !nextEntry.MatchString(line) {
			return
		}
	case "kotlin", "ksp":
		if !nextEntry.MatchString(line) {
			p.extend(line)
			return
		}
	}
	p.finish()
}

func (p *logParser) extend(line string) {
	if strings.Count(p.open.Message, "\n") < maxMessageLines {
		p.open.Message = strings.TrimPrefix(p.open.Message+"\n"+line, "\n")
	}
}

func (p *logParser) finish() {
	open := p.open
	p.open = nil
	if open == nil || slices.ContainsFunc(p.found, func(seen Diagnostic) bool {
		// Gradle's closing summary repeats a Kotlin script's error in other words.
		return seen == *open || open.Language == "gradle" && seen.Path == open.Path && seen.Line == open.Line
	}) {
		return
	}
	p.found = append(p.found, *open)
}

func startOf(line string) *Diagnostic {
	number := func(digits string) int { n, _ := strconv.Atoi(digits); return n }
	if message, isKotlin := strings.CutPrefix(line, "e: "); isKotlin {
		m := kotlinError.FindStringSubmatch(line)
		if m == nil {
			m = oldKotlinError.FindStringSubmatch(line)
		}
		if m == nil {
			return &Diagnostic{Message: message, Language: "kotlin"}
		}
		d := &Diagnostic{Path: localPath(m[2]), Line: number(m[3]), Column: number(m[4]), Message: m[5], Language: "kotlin"}
		if m[1] != "" {
			d.Language = "ksp"
		}
		return d
	}
	if m := scriptPlace.FindStringSubmatch(line); m != nil {
		return &Diagnostic{Path: m[1], Line: number(m[2]), Language: "gradle"}
	}
	for _, pattern := range []*regexp.Regexp{javaError, groovyError} {
		if m := pattern.FindStringSubmatch(line); m != nil {
			return &Diagnostic{Path: m[1], Line: number(m[2]), Message: m[3], Language: path.Ext(m[1])[1:]}
		}
	}
	return nil
}
