package collect

import (
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

// Files are the reports that a collector has found.
type Files struct {
	JUnit    []*JUnitFile
	Coverage []*CoverageFile
}

// With returns these files, and then some others.
func (f Files) With(others Files) Files {
	return Files{JUnit: slices.Concat(f.JUnit, others.JUnit), Coverage: slices.Concat(f.Coverage, others.Coverage)}
}

// Parse reads every report on all cores. What is wrong with a single file goes into its Err.
func (f Files) Parse() error {
	scanners := sync.Pool{New: func() any { return &xmlscan.Scanner{} }}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	start := func(parse func(*xmlscan.Scanner)) {
		group.Go(func() error {
			scanner := scanners.Get().(*xmlscan.Scanner)
			defer scanners.Put(scanner)
			parse(scanner)
			return nil
		})
	}

	// The large files go first, so that no core is left with one at the end.
	for _, file := range f.Coverage {
		start(file.parse)
	}
	var cases atomic.Int64
	for _, file := range f.JUnit {
		if cases.Load() > junit.MaxCases {
			break
		}
		start(func(scanner *xmlscan.Scanner) {
			file.parse(scanner)
			cases.Add(int64(len(file.Cases)))
		})
	}
	_ = group.Wait() // No job returns an error.
	if cases.Load() <= junit.MaxCases {
		return nil
	}

	// Which files were read by now is a matter of chance, so none of them counts.
	for _, file := range f.JUnit {
		file.Report = junit.Report{}
		file.Err = nil
	}
	return result.Errorf(result.LimitExceeded,
		"The reports hold more than %d test cases. Merge them as several suites, each with a name.", junit.MaxCases)
}

func (f *JUnitFile) parse(scanner *xmlscan.Scanner) {
	parse := junit.Parse
	if f.OnDevice || strings.Contains(f.Name, "androidTest-results/") {
		parse = junit.ParseFromDevice
	}
	f.Err = f.Read(func(content io.Reader) (err error) {
		f.Report, err = parse(scanner, content)
		return err
	})
}

func (f *CoverageFile) parse(scanner *xmlscan.Scanner) {
	f.Err = f.Read(func(content io.Reader) (err error) {
		f.Report, err = coverage.Parse(scanner, content)
		return err
	})
}

// Problems returns an error for each file that could not be read.
func (f Files) Problems() []result.Problem {
	var problems []result.Problem
	for _, file := range f.JUnit {
		if file.Unreadable() {
			problems = append(problems, file.Problem(file.Err, file.Task))
		}
	}
	for _, file := range f.Coverage {
		if file.Err != nil {
			problems = append(problems, file.Problem(file.Err, ""))
		}
	}
	return problems
}

// ReadableCoverage lists the coverage reports that could be read.
func (f Files) ReadableCoverage() []*CoverageFile {
	return slices.DeleteFunc(slices.Clone(f.Coverage), func(file *CoverageFile) bool { return file.Err != nil })
}
