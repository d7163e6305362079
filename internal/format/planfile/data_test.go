package planfile

import (
	"errors"
	"io/fs"
	"os"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/blob"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
)

const idleData = "a/build/jacoco/idle.exec"

var carriedLines = map[string]coverage.Lines{"b/src/B.kt": {{Number: 2, Covered: true}}}

func writeCarrying(t *testing.T) Dir {
	dir := NewDir(t, nil)
	made := &Plan{Coverage: Coverage{
		CarriedData: map[string]blob.Blob{idleData: blob.Of([]byte("probes"))},
		Modules: []ModuleCoverage{
			{Module: ":a"},
			{Module: ":b", Carried: blob.Of(history.PackFiles(carriedLines))},
		},
	}}
	made.Seal()
	Must(t, made.Write(dir.Path("plan")))
	return dir
}

func TestCarriedCoverageTravelsWithThePlansFolder(t *testing.T) {
	dir := writeCarrying(t)
	Must(t, os.Rename(dir.Path("plan"), dir.Path("downloaded")))
	read, err := Read(dir.Path("downloaded/" + Name))
	Must(t, err)

	data, err := read.Coverage.ReadCarried(idleData)
	Must(t, err)
	Equal(t, "execution data", string(data), "probes")
	lines, err := read.Coverage.Modules[1].CarriedLines()
	Must(t, err)
	Equal(t, "lines", lines, carriedLines)
}

func TestAPlanWithoutItsDataSaysWhatToCopy(t *testing.T) {
	dir := writeCarrying(t)
	dir.Remove("plan/" + DataDirName)
	read, err := Read(dir.Path("plan/" + Name))
	Must(t, err)

	_, dataErr := read.Coverage.ReadCarried(idleData)
	_, linesErr := read.Coverage.Modules[1].CarriedLines()
	problems := result.Problems(errors.Join(dataErr, linesErr))
	Equal(t, "errors", len(problems), 2)
	for _, problem := range problems {
		Equal(t, "code", problem.Code, result.PlanMissing)
		Contains(t, problem.Message, "the folder "+DataDirName)
	}
}

func TestANewPlanRemovesTheDataOfTheLast(t *testing.T) {
	dir := writeCarrying(t)
	Must(t, (&Plan{}).Write(dir.Path("plan")))
	_, err := os.Stat(dir.Path("plan/" + DataDirName))
	Equal(t, "the folder is gone", errors.Is(err, fs.ErrNotExist), true)
}
