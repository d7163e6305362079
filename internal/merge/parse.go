package merge

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kmp-test-action/kmp-test-action/internal/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/xmlscan"
)

// source is a report to read, and what went wrong with that.
type source struct {
	name string
	open func() (*os.File, error)
	err  error
}

func (s *source) read(parse func(*os.File) error) {
	file, err := s.open()
	if err == nil {
		err = errors.Join(parse(file), file.Close())
	}
	s.err = err
}

type junitFile struct {
	source
	junit.Report
	// task is the planned leg that wrote it, and "" for a file that was found on disk.
	task          string
	mayBeOtherXML bool
	// retry is set for a later run of the failed tests.
	retry bool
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
}

// parseAll reads every report on all cores, the big coverage files first.
func (m *merger) parseAll() {
	inParallel(len(m.reports)+len(m.junit), func() func(int) {
		var scanner xmlscan.Scanner
		return func(i int) {
			if i < len(m.reports) {
				f := m.reports[i]
				f.read(func(file *os.File) (err error) { f.Report, err = coverage.Parse(&scanner, file); return err })
				return
			}
			f := m.junit[i-len(m.reports)]
			f.read(func(file *os.File) (err error) { f.Report, err = junit.Parse(&scanner, file); return err })
		}
	})
	for _, f := range m.junit {
		if unreadable(f) {
			m.unreadable(f.source, f.task)
		}
	}
	m.reports = slices.DeleteFunc(m.reports, func(f *coverageFile) bool {
		if f.err != nil && (f.planned != nil || !errors.Is(f.err, coverage.ErrNotCoverage)) {
			m.unreadable(f.source, "")
		}
		return f.err != nil
	})
}

func (m *merger) unreadable(s source, task string) {
	code := result.ReportUnreadable
	if errors.Is(s.err, xmlscan.ErrLimit) {
		code = result.LimitExceeded
	}
	problem := result.Errorf(code, "%s cannot be read: %v. Run the task that writes it again.", s.name, s.err)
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
