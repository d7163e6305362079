package merge

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

// MaxReportBytes is the largest report that is read.
const MaxReportBytes = 1 << 30

// source is a report to read, and what went wrong with that.
type source struct {
	name string
	open func() (*os.File, error)
	err  error
}

func (s *source) read(parse func(*os.File) error) {
	file, err := s.open()
	if s.err = err; err != nil {
		return
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > MaxReportBytes {
		s.err = fmt.Errorf("%w: it is larger than %d GiB", xmlscan.ErrLimit, MaxReportBytes>>30)
		return
	}
	s.err = parse(file)
}

type junitFile struct {
	source
	junit.Report
	// task is the planned leg that wrote it, and "" for a file that was found on disk.
	task string
	// mayBeOtherXML is set for a file of an extra task, which need not be a test task.
	mayBeOtherXML bool
	// superseded is set for a file of an earlier attempt.
	superseded bool
}

type coverageFile struct {
	source
	coverage.Report
	// planned is nil for a loose report. compiled lists the modules for which a shard's report holds.
	planned  *planfile.Report
	compiled []string
	shard    string
	// author is the module whose task wrote it.
	author *module
}

// parseAll reads every report on all cores, the big coverage files first.
func (m *merger) parseAll() {
	var cases atomic.Int64
	onDevice := deviceTasks(m.Plan)
	inParallel(len(m.reports)+len(m.junit), func() func(int) {
		var scanner xmlscan.Scanner
		return func(i int) {
			if i < len(m.reports) {
				f := m.reports[i]
				f.read(func(file *os.File) (err error) { f.Report, err = coverage.Parse(&scanner, file); return err })
				return
			}
			f := m.junit[i-len(m.reports)]
			if cases.Load() <= junit.MaxCases {
				f.parse(&scanner, onDevice[f.task])
				cases.Add(int64(len(f.Cases)))
			}
		}
	})
	if cases.Load() > junit.MaxCases {
		m.fail(
			result.Errorf(
				result.LimitExceeded,
				"The reports hold more than %d test cases. Merge them as several suites, each with a name.",
				junit.MaxCases,
			),
		)
		for _, f := range m.junit {
			f.Cases, f.err, f.superseded = nil, nil, true
		}
	}
	m.dropOtherXML()
	for _, f := range m.junit {
		if unreadable(f) {
			m.unreadable(f.source, f.task)
		}
	}
	m.reports = slices.DeleteFunc(m.reports, func(f *coverageFile) bool {
		if f.err != nil {
			m.unreadable(f.source, "")
		}
		return f.err != nil
	})
}

// errEmptyDeviceReport marks what the Android plugin leaves when the app or its test runner does not start.
var errEmptyDeviceReport = errors.New("the device's report holds no test")

func (f *junitFile) parse(scanner *xmlscan.Scanner, onDevice bool) {
	parse := junit.Parse
	if onDevice || strings.Contains(f.name, "androidTest-results/") {
		parse = junit.ParseFromDevice
	}
	f.read(func(file *os.File) (err error) {
		f.Report, err = parse(scanner, file)
		return err
	})
	// A planned leg is judged as a whole, since one of its slices may well be empty.
	if f.err == nil && f.task == "" && f.FromDevice && len(f.Cases) == 0 {
		f.err = errEmptyDeviceReport
	}
}

func deviceTasks(plan *planfile.Plan) sets.Set {
	if plan == nil {
		return nil
	}
	tasks := sets.Set{}
	for _, leg := range plan.Legs {
		if leg.OnAndroidDevice() {
			tasks[leg.Task] = true
		}
	}
	return tasks
}

// explainUnreadable says what is wrong with a report, and what to do about it.
func explainUnreadable(s source) *result.Problem {
	var otherFormat *junit.OtherFormatError
	switch {
	case errors.Is(s.err, xmlscan.ErrLimit):
		return result.Errorf(result.LimitExceeded, "%s is %v. Have its task write less, or several reports.",
			s.name, s.err)
	case errors.Is(s.err, errEmptyDeviceReport):
		return result.Errorf(result.NoTestReports, "%s is an Android device's report without a test. "+
			"Check the test runner, its filters and the device's log. If the module has no device tests, "+
			"do not run that task, and delete the file.", s.name)
	case errors.As(s.err, &otherFormat):
		return result.Errorf(result.ReportUnreadable, "%s cannot be read: %v. No JUnit report has the same results. "+
			"Have its tool write JUnit XML too, or leave the file out with a narrower --junit.", s.name, s.err)
	case errors.Is(s.err, junit.ErrNotJUnit):
		return result.Errorf(result.ReportUnreadable, "%s is not JUnit XML: %v. Name only test reports with --junit.",
			s.name, s.err)
	case errors.Is(s.err, coverage.ErrNotCoverage):
		return result.Errorf(result.ReportUnreadable, "%s cannot be read: %v. Name only such reports with --coverage.",
			s.name, s.err)
	}
	return result.Errorf(result.ReportUnreadable, "%s cannot be read: %v. Run the task that writes it again.",
		s.name, s.err)
}

func (m *merger) unreadable(s source, task string) {
	problem := explainUnreadable(s)
	if task != "" {
		problem.Module, problem.Task = project.Name(project.ModuleOf(task)), task
	}
	m.fail(problem)
}

// inParallel does n jobs on all cores. newWorker makes each core's function, which may keep state.
func inParallel(n int, newWorker func() func(job int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			work := newWorker()
			for job := int(next.Add(1)) - 1; job < n; job = int(next.Add(1)) - 1 {
				work(job)
			}
		})
	}
	workers.Wait()
}
