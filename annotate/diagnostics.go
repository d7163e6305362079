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
	// Task is the Gradle task under whose heading the error first appears in the log, or "".
	Task string
}

// Limits on what Diagnostics returns.
const (
	MaxDiagnostics  = 1000
	maxMessageLines = 20
)

var (
	kotlinError    = regexp.MustCompile(`^e: (\[ksp\] )?(.+?\.(?:kts?|java)):(\d{1,9})(?::(\d{1,9}))?:?(?: |$)(.*)$`)
	oldKotlinError = regexp.MustCompile(`^e: (\[ksp\] )?(.+?\.kts?): \((\d{1,9}), (\d{1,9})\): (.*)$`)
	// javaError matches the word for "error" in each of javac's languages.
	javaError   = regexp.MustCompile(`^(\S.*?\.java):(\d{1,9}): (?:error|Fehler|エラー|错误): (.*)$`)
	groovyError = regexp.MustCompile(`^(\S.*?\.groovy): (\d{1,9}): (.*)$`)
	scriptPlace = regexp.MustCompile(
		`^(?:Build file|Settings file|Script|Precompiled script plugin) '(.+)' line: (\d{1,9})$`,
	)
	javaWarning = regexp.MustCompile(`^(\S.*?\.java:\d{1,9}): warning: `)
	taskHeading = regexp.MustCompile(`^> Task (:.*?)(?: [A-Z-]+)?$`)
	// nextEntry matches a line that ends a message of several lines.
	nextEntry  = regexp.MustCompile(`^([ew]: |> |\* |FAILURE:|BUILD |Note: |\d+ (errors?|warnings?|actionable)|$)`)
	javaDetail = regexp.MustCompile(`^\s+(symbol|location|required|found|reason):`)
	colour     = regexp.MustCompile(`\x1b\[[0-9;]*m`)
)

// failedOnWarnings is what kotlinc and javac both print under -Werror. It names no place, so the warnings must.
const failedOnWarnings = "warnings found and -Werror specified"

// Diagnostics reads the errors in a Gradle log, each once. If a task failed because of -Werror, its warnings count too.
func Diagnostics(log io.Reader) ([]Diagnostic, error) {
	parser := logParser{warnings: map[string][]Diagnostic{}}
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
	for _, task := range parser.strict {
		for _, warning := range parser.warnings[task] {
			warning.Message = "A warning, under -Werror: " + warning.Message
			parser.add(warning)
		}
	}
	return parser.found, nil
}

type logParser struct {
	found []Diagnostic
	task  string
	// warnings holds the warnings of each task, and strict lists the tasks that failed because of -Werror.
	warnings map[string][]Diagnostic
	strict   []string
	// open is the message that is being read, which may go on in the next line.
	open      *Diagnostic
	isWarning bool
}

func (p *logParser) take(line string) {
	if heading := taskHeading.FindStringSubmatch(line); heading != nil {
		p.task = heading[1]
	} else if strings.HasPrefix(line, "FAILURE:") {
		p.task = ""
	}
	if line == "e: "+failedOnWarnings || line == "error: "+failedOnWarnings {
		p.finish()
		if !slices.Contains(p.strict, p.task) {
			p.strict = append(p.strict, p.task)
		}
		return
	}
	rewritten := asError(line)
	if started := startOf(rewritten); started != nil {
		p.finish()
		started.Task = p.task
		p.open = started
		p.isWarning = rewritten != line
		return
	}
	if p.open == nil {
		return
	}
	switch p.open.Language {
	case "gradle": // Gradle prints the place first, and the message under the next heading.
		if line == "* What went wrong:" || line == "" {
			return
		}
		if !strings.HasPrefix(line, "* ") {
			p.extend(line)
			return
		}
	case "java": // The quoted source line and its caret are skipped.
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
	switch open := p.open; {
	case open == nil:
	case !p.isWarning:
		p.add(*open)
	case len(p.warnings[open.Task]) < MaxDiagnostics:
		p.warnings[open.Task] = append(p.warnings[open.Task], *open)
	}
	p.open = nil
}

func (p *logParser) add(d Diagnostic) {
	repeats := func(seen Diagnostic) bool {
		if d.Path != "" { // Errors without a place can only be told apart by their tasks.
			seen.Task = d.Task
		}
		// Gradle's closing summary repeats a Kotlin script's error in other words.
		return seen == d || d.Language == "gradle" && seen.Path == d.Path && seen.Line == d.Line
	}
	if len(p.found) < MaxDiagnostics && !slices.ContainsFunc(p.found, repeats) {
		p.found = append(p.found, d)
	}
}

// asError rewrites the first line of a warning as that of an error, and leaves any other as it is.
func asError(line string) string {
	if message, isKotlin := strings.CutPrefix(line, "w: "); isKotlin {
		return "e: " + message
	}
	return javaWarning.ReplaceAllString(line, "$1: error: ")
}

// startOf returns the error that starts on a line, or nil.
func startOf(line string) *Diagnostic {
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // A column that is missing becomes 0.
		return n
	}
	if message, isKotlin := strings.CutPrefix(line, "e: "); isKotlin {
		m := kotlinError.FindStringSubmatch(line)
		if m == nil {
			m = oldKotlinError.FindStringSubmatch(line)
		}
		if m == nil {
			return &Diagnostic{Message: message, Language: "kotlin"}
		}
		d := &Diagnostic{
			Path:     localPath(m[2]),
			Line:     number(m[3]),
			Column:   number(m[4]),
			Message:  m[5],
			Language: "kotlin",
		}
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
