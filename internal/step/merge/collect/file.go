package collect

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

// MaxReportBytes is the largest report that is read.
const MaxReportBytes = 1 << 30

// ErrEmptyDeviceReport marks what the Android plugin leaves when the app or its test runner does not start.
var ErrEmptyDeviceReport = errors.New("the device's report holds no test")

// File is a report to read.
type File struct {
	Name string
	Open func() (*os.File, error)
}

// OpenNonBlocking saves four system calls a file, and cannot hang on a pipe.
func OpenNonBlocking(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// Read hands the file's content to a parser.
func (f File) Read(parse func(io.Reader) error) error {
	file, err := f.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > MaxReportBytes {
		return fmt.Errorf("%w: it is larger than %d GiB", xmlscan.ErrLimit, MaxReportBytes>>30)
	}
	return parse(file)
}

// ReadAll returns the content of a file that is small enough to hold.
func (f File) ReadAll() ([]byte, error) {
	var content []byte
	err := f.Read(func(r io.Reader) (err error) {
		content, err = io.ReadAll(io.LimitReader(r, store.MaxBytes+1))
		return err
	})
	if len(content) > store.MaxBytes {
		return nil, fmt.Errorf("%w: it is larger than %d MiB", xmlscan.ErrLimit, store.MaxBytes>>20)
	}
	return content, err
}

// Problem says why the file could not be read, and what to do about it. task wrote the file, or is "" if unknown.
func (f File) Problem(err error, task string) result.Problem {
	problem := explain(f.Name, err)
	if task != "" {
		problem.Module = project.Name(project.ModuleOf(task))
		problem.Task = task
	}
	return *problem
}

func explain(name string, err error) *result.Problem {
	var otherFormat *junit.OtherFormatError
	switch {
	case errors.Is(err, xmlscan.ErrLimit):
		return result.Errorf(result.LimitExceeded, "%s is %v. Have its task write less, or several reports.", name, err)
	case errors.Is(err, ErrEmptyDeviceReport):
		return result.Errorf(result.NoTestReports, "%s is an Android device's report without a test. "+
			"Check the test runner, its filters and the device's log. If the module has no device tests, "+
			"do not run that task, and delete the file.", name)
	case errors.As(err, &otherFormat):
		return result.Errorf(result.ReportUnreadable, "%s cannot be read: %v. No JUnit report has the same results. "+
			"Have its tool write JUnit XML too, or leave the file out with a narrower --junit.", name, err)
	case errors.Is(err, junit.ErrNotJUnit):
		return result.Errorf(result.ReportUnreadable, "%s is not JUnit XML: %v. Name only test reports with --junit.",
			name, err)
	case errors.Is(err, coverage.ErrNotCoverage):
		return result.Errorf(result.ReportUnreadable, "%s cannot be read: %v. Name only such reports with --coverage.",
			name, err)
	}
	return result.Errorf(result.ReportUnreadable, "%s cannot be read: %v. Run the task that writes it again.",
		name, err)
}

// JUnitFile is a test report.
type JUnitFile struct {
	File
	// Task is the path of the task that wrote it, or "" if that is not known.
	Task string
	// OnDevice is set for a file that is known to come from an Android device.
	OnDevice bool
	// MayBeOtherXML is set for a file of an extra task, which need not be a test task.
	MayBeOtherXML bool
	// Superseded is set for a file of an earlier attempt, which need not be readable.
	Superseded bool

	// Report and Err are what Files.Parse found.
	junit.Report
	Err error
}

// Unreadable reports whether the file may hide a result.
func (f *JUnitFile) Unreadable() bool {
	isOtherXML := f.MayBeOtherXML && errors.Is(f.Err, junit.ErrNotJUnit)
	return f.Err != nil && !f.Superseded && !isOtherXML
}

// Cases returns the cases of some files in one list.
func Cases(files []*JUnitFile) []junit.Case {
	lists := make([][]junit.Case, len(files))
	for i, file := range files {
		lists[i] = file.Cases
	}
	return slices.Concat(lists...)
}

// CoverageFile is a coverage report, with what is known of how it came about.
type CoverageFile struct {
	File
	// Writer is the module whose task wrote it.
	Writer planfile.Module
	// TaskName is that task's name, if it is known. BuildPath is the file that the task wrote.
	TaskName, BuildPath string
	// Plugin is kover or jacoco, if it is known. The report cannot tell, since Kover can write with JaCoCo's engine.
	Plugin string
	// Scope holds the paths of the modules that it covers. It is nil when only its files can tell.
	Scope sets.Set
	// Compiled holds the modules that were compiled for it. What it says of the rest of its scope may be stale.
	Compiled sets.Set
	// Inputs lists the tasks that fed it.
	Inputs []string
	// TieBreak is set when it serves only to tell apart files that a merged report joins.
	TieBreak bool

	// Report and Err are what Files.Parse found.
	coverage.Report
	Err error
}

// Measures is false for a module of the report's scope that was not compiled for it.
func (f *CoverageFile) Measures(module string) bool { return f.Compiled[module] || !f.Scope[module] }
