package gradle

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// The log explains a failure that task events or the exit code have shown. It never decides a verdict.

const (
	tailBytes   = 256 << 10
	reasonBytes = 2000
)

// Diagnostic is an error in a log.
type Diagnostic struct {
	result.Diagnostic
	// Task is the task that printed it first, or "" if no task did.
	Task string
}

// Diagnostics returns the errors in a log. If an error's file is not in the repository, its message names the file.
func (b Build) Diagnostics(logPath string) []Diagnostic {
	log, err := os.Open(logPath)
	if err != nil {
		return nil
	}
	defer log.Close()
	found, _ := annotate.Diagnostics(log) // If the log cannot be read, the task's own message is shown.
	var diagnostics []Diagnostic
	for _, d := range found {
		diagnostic := result.Diagnostic{Message: phrase.Truncate(d.Message, reasonBytes), Language: d.Language}
		if file := b.Workspace.Sources().Resolve(d.Path, b.Workspace.Project); file != "" {
			diagnostic.File = file
			diagnostic.Line = d.Line
			diagnostic.Column = d.Column
		} else if d.Path != "" {
			diagnostic.Message = b.Workspace.Rel(d.Path) + ": " + diagnostic.Message
		}
		diagnostics = append(diagnostics, Diagnostic{diagnostic, d.Task})
	}
	return diagnostics
}

func (b Build) blamesScript(logPath string) bool {
	return slices.ContainsFunc(b.Diagnostics(logPath), func(d Diagnostic) bool { return d.File != "" })
}

// ConfigurationFailure explains a build that Gradle could not configure.
func (b Build) ConfigurationFailure(logPath string) *result.Problem {
	problem := result.Errorf(result.ProjectModelFailed,
		"Gradle could not configure the build. Fix what it reports: %s", WhatWentWrong(logPath))
	inOurScript := "Could not compile initialization script '" + b.Workspace.StatePath(scriptName)
	if strings.Contains(problem.Message, inOurScript) {
		problem.Message = "This Gradle cannot compile kmp-test's init script, which needs Gradle 8.11 or later. " +
			"Update the wrapper; if it is current, report the log."
	}
	problem.LogFile = logPath
	var failure result.CompileFailure
	for _, d := range b.Diagnostics(logPath) {
		failure.Diagnostics = append(failure.Diagnostics, d.Diagnostic)
	}
	if len(failure.Diagnostics) > 0 {
		problem.CompileFailures = []result.CompileFailure{failure}
	}
	return problem
}

// WhatWentWrong returns Gradle's own account of a failed build, or else the end of its log.
func WhatWentWrong(logPath string) string {
	tail := strings.ReplaceAll(tailOf(logPath), "\r\n", "\n")
	if _, reason, found := strings.Cut(tail, "* What went wrong:\n"); found {
		reason, _, _ = strings.Cut(reason, "\n* ")
		return phrase.Truncate(strings.TrimSpace(reason), reasonBytes)
	}
	tail = strings.TrimSpace(tail)
	if tail == "" {
		return "nothing: it printed no output."
	}
	return strings.ToValidUTF8(tail[max(0, len(tail)-reasonBytes):], "")
}

func tailOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = file.Seek(-tailBytes, io.SeekEnd) // This fails for a shorter file, which is then read whole.
	tail, _ := io.ReadAll(file)
	return string(tail)
}
