package history

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/blob"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
)

const (
	task     = ":a:test"
	dataFile = "a/build/jacoco/test.exec"
)

var someLines = map[string]coverage.Lines{
	"a/src/A.kt":  {{Number: 3, Covered: true, Branches: 2, Taken: 1, TakenMost: 1}, {Number: 4}},
	"//p/Made.kt": {{Number: 1}},
}

func greenRun(data string) Results {
	leg := LegResult{Fingerprint: "f", Green: true, Data: map[string]blob.Blob{dataFile: blob.Of([]byte(data))}}
	module := ModuleResult{Fingerprint: "g", Files: blob.Of(PackFiles(someLines))}
	return Results{Legs: map[string]LegResult{task: leg}, Modules: map[string]ModuleResult{":a": module}}
}

func sharedResults(dir Dir) (Results, []result.Problem) {
	s := &Store{Dir: dir.Root}
	return s.Results()[1], s.Warnings
}

func dataFiles(dir Dir) []string {
	files, err := filepath.Glob(dir.Path("shared/data/*"))
	Must(dir.T, err)
	return files
}

func wantData(t *testing.T, results Results, want string) {
	t.Helper()
	data, err := results.Legs[task].Data[dataFile].Read()
	Must(t, err)
	Equal(t, "execution data", string(data), want)
	packed, err := results.Modules[":a"].Files.Read()
	Must(t, err)
	lines, err := UnpackFiles(packed)
	Must(t, err)
	Equal(t, "lines", lines, someLines)
}

func TestDataLiesBesideTheJSON(t *testing.T) {
	dir := NewDir(t, nil)
	large := strings.Repeat("probe ", 10_000)
	(&Store{Dir: dir.Root}).SaveResults(greenRun(large), true)

	results, warnings := sharedResults(dir)
	wantData(t, results, large)
	Equal(t, "warnings", warnings, nil)
	if size := len(dir.Read("shared/results.json")); size > 1000 {
		t.Errorf("results.json has %d bytes", size)
	}
}

func TestTheDataOfAReplacedResultIsRemoved(t *testing.T) {
	dir := NewDir(t, nil)
	(&Store{Dir: dir.Root}).SaveResults(greenRun("first"), true)
	(&Store{Dir: dir.Root}).SaveResults(greenRun("second"), true)

	results, _ := sharedResults(dir)
	wantData(t, results, "second")
	Equal(t, "files of data", len(dataFiles(dir)), 2)
}

func TestTheDataOfOtherResultsStays(t *testing.T) {
	dir := NewDir(t, nil)
	(&Store{Dir: dir.Root}).SaveResults(greenRun("first"), true)
	(&Store{Dir: dir.Root}).SaveResults(Results{Legs: map[string]LegResult{":b:test": {Fingerprint: "h"}}}, true)
	(&Store{Dir: dir.Root}).SaveResults(greenRun("on a branch"), false)

	results, _ := sharedResults(dir)
	wantData(t, results, "first")
}

func TestDamagedDataIsForgottenWithOneWarning(t *testing.T) {
	dir := NewDir(t, nil)
	(&Store{Dir: dir.Root}).SaveResults(greenRun("first"), true)
	for _, file := range dataFiles(dir) {
		Must(t, os.Truncate(file, 2))
	}

	results, warnings := sharedResults(dir)
	Equal(t, "the leg is still green", results.Legs[task].Green, true)
	Equal(t, "the leg has data", results.Legs[task].Data != nil, false)
	Equal(t, "modules", results.Modules, nil)
	Equal(t, "warnings", len(warnings), 1)
}

func TestALegThatWroteNoDataDiffersFromOneWhoseDataIsUnknown(t *testing.T) {
	dir := NewDir(t, nil)
	legs := map[string]LegResult{"none": {Data: map[string]blob.Blob{}}, "unknown": {}}
	(&Store{Dir: dir.Root}).SaveResults(Results{Legs: legs}, true)

	results, _ := sharedResults(dir)
	Equal(t, "the first is known", results.Legs["none"].Data != nil, true)
	Equal(t, "the second is known", results.Legs["unknown"].Data != nil, false)
}

func TestTheDataOfANewerHistoryIsLeftAlone(t *testing.T) {
	dir := NewDir(t, nil)
	(&Store{Dir: dir.Root}).SaveResults(greenRun("first"), true)
	dir.Edit("shared/results.json", fmt.Sprint(`"format":`, Format), fmt.Sprint(`"format":`, Format+1))
	before := dataFiles(dir)

	(&Store{Dir: dir.Root}).SaveResults(greenRun("second"), true)
	Equal(t, "files of data", dataFiles(dir), before)
}

func TestLinesThatEndEarlyAreRefused(t *testing.T) {
	packed := PackFiles(someLines)
	if files, err := UnpackFiles(packed[:len(packed)-1]); err == nil {
		t.Errorf("they were read as %v", files)
	}
}
