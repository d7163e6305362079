package fakegradle

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// record launches the real Gradle, and notes all that it leaves for the product to read.
func (t *Tape) record(ctx context.Context, command proc.Command, args []string, log io.Writer) (int, error) {
	before := listReports(t.paths.root)
	start := time.Now()
	var output bytes.Buffer
	exitCode, err := gradle.Process{}.Launch(ctx, command, io.MultiWriter(log, &output))
	if err != nil {
		return exitCode, err
	}
	records, _ := os.ReadFile(command.Env[gradle.RecordsVar]) // A launch of plain Gradle writes none.
	recorded := launch{
		args:     args,
		exitCode: exitCode,
		records:  shortenRecords(t.paths.hide(string(records)), start),
		log:      shorten(t.paths.hide(output.String())),
		written:  map[string]string{},
	}
	after := listReports(t.paths.root)
	for name, written := range after {
		if written.Equal(before[name]) {
			continue
		}
		content, err := os.ReadFile(filepath.Join(t.paths.root, name))
		if err != nil {
			return exitCode, err
		}
		recorded.written[name] = shorten(t.paths.hide(string(content)))
		if !utf8.Valid(content) { // This is coverage execution data, which only Gradle reads.
			recorded.written[name] = "binary"
		}
	}
	for name := range before {
		if _, kept := after[name]; !kept {
			recorded.removed = append(recorded.removed, name)
		}
	}
	t.launches = append(t.launches, recorded)
	return exitCode, nil
}

var report = regexp.MustCompile(`(^|/)build/((test-results|reports|outputs)/.*\.(xml|json)|.*\.(exec|ic))$`)

func listReports(root string) map[string]time.Time {
	reports := map[string]time.Time{}
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".") && name != "." {
			return skipIfDir(entry)
		}
		if info, err := entry.Info(); err == nil && report.MatchString(name) {
			reports[name] = info.ModTime()
		}
		return nil
	})
	return reports
}

func skipIfDir(entry fs.DirEntry) error {
	if entry != nil && entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

var (
	frameworkFrame = regexp.MustCompile(
		`(?m)^\s+at (app//)?(org\.(junit|gradle|testng|codehaus)|java\.base|jdk\.|worker\.|com\.sun)[^<\n]*\n`,
	)
	hostName  = regexp.MustCompile(`(hostname|sessioninfo id)="[^"]*"`)
	jvmNotice = regexp.MustCompile(`(?m)Picked up JAVA_TOOL_OPTIONS:.*\n`)
)

// shorten drops the frames of frameworks, which are most of a recording, and the machine's name.
func shorten(text string) string {
	text = frameworkFrame.ReplaceAllString(text, "")
	return jvmNotice.ReplaceAllString(hostName.ReplaceAllString(text, `$1="host"`), "")
}

var (
	sinceMS  = regexp.MustCompile(`"since_ms":\d+,`)
	timeMS   = regexp.MustCompile(`_ms":\d{13}`)
	settings = regexp.MustCompile(`"settings":"(\\.|[^"\\])*"`)
)

// shortenRecords counts times from the launch, and keeps a task's settings as a digest, as the product does.
func shortenRecords(records string, start time.Time) string {
	records = timeMS.ReplaceAllStringFunc(sinceMS.ReplaceAllString(records, ""), func(field string) string {
		ms, _ := strconv.ParseInt(strings.TrimPrefix(field, `_ms":`), 10, 64) // The pattern has only digits there.
		return `_ms":` + strconv.FormatInt(ms-start.UnixMilli(), 10)
	})
	return settings.ReplaceAllStringFunc(records, func(field string) string {
		return `"settings":"` + store.Hash(field) + `"`
	})
}

// placeholders keeps this machine's paths out of a recording.
type placeholders struct{ root string }

func (p placeholders) hide(text string) string {
	text = strings.ReplaceAll(text, p.root, "$ROOT")
	if rig := os.Getenv("KMP_RIG"); rig != "" {
		text = strings.ReplaceAll(text, rig, "/rig")
	}
	return text
}

func (p placeholders) show(text string) string { return strings.ReplaceAll(text, "$ROOT", p.root) }

// writeAnew gives a file a time that differs from the last one's, however coarse the file system's clock is.
func writeAnew(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, time.Now())
}
