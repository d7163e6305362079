//go:build e2e

package e2e

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/format/evidence"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

// through runs the real binary from a shell script, which gets it and its arguments as "$@".
func (b build) through(shell []string, script string, args ...string) clitest.Envelope {
	b.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(
		shell[0],
		slices.Concat(
			shell[1:],
			[]string{"-ec", script, "sh", binary(b.T.(*testing.T), "kmp-test")},
			args,
			[]string{"--json"},
		)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = b.Root, append(clitest.Environ(), b.Env...), &stdout, &stderr
	_ = cmd.Run()
	return clitest.Parse(
		b.T,
		clitest.Output{ExitCode: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()},
	)
}

func TestInputPastALimitIsRefusedInLittleMemory(t *testing.T) {
	const results = "build/test-results/test/"
	sparse := func(name string, size int64) func(build) {
		return func(b build) {
			b.Write(name, "")
			Must(t, os.Truncate(b.Path(name), size))
		}
	}
	text := func(name, start, repeated string, times int) func(build) {
		return func(b build) { b.Write(name, start+strings.Repeat(repeated, times)) }
	}
	archive := func(members int, bytesEach int) func(build) {
		return func(b build) {
			var packed, deflated bytes.Buffer
			deflater, _ := flate.NewWriter(&deflated, flate.BestSpeed)
			_, err := deflater.Write(make([]byte, bytesEach))
			Must(t, errors.Join(err, deflater.Close()))
			pack := zip.NewWriter(&packed)
			for i := range members {
				member, err := pack.CreateRaw(
					&zip.FileHeader{
						Name:               fmt.Sprint(i),
						Method:             zip.Deflate,
						UncompressedSize64: uint64(bytesEach),
						CompressedSize64:   uint64(deflated.Len()),
					},
				)
				Must(t, err)
				_, err = member.Write(deflated.Bytes())
				Must(t, err)
			}
			Must(t, pack.Close())
			b.Write("pack.zip", packed.String())
		}
	}
	for name, tc := range map[string]struct {
		write   func(build)
		command string
	}{
		"a report's size":   {sparse(results+"a.xml", collect.MaxReportBytes+1), "merge"},
		"nesting":           {text(results+"a.xml", "", "<testsuite>", 1e6), "merge"},
		"one tag":           {text(results+"a.xml", `<testsuite name="`, "a", 2*xmlscan.MaxTagBytes), "merge"},
		"cases in a report": {text(results+"a.xml", "<testsuite>", `<testcase name="handles a case"/>`, 3*junit.MaxCases), "merge"},
		"cases in all": {func(b build) {
			for i := range 30 {
				b.Write(fmt.Sprint(results, i, ".xml"), Suite(strings.Repeat(`<testcase name="handles a case"/>`, junit.MaxCases/10)))
			}
		}, "merge"},
		"lines in a report": {text("build/reports/kover/a.xml", `<report name="a"><sourcefile name="A.kt">`, `<line nr="1" mi="0" ci="1" mb="0" cb="0"/>`, coverage.MaxLines+1), "coverage"},
		"a plan":            {sparse("plan.json", store.MaxBytes+1), "merge --plan plan.json"},
		"a config":          {sparse(".kmp-test-runner.json", 1<<32), "merge"},
		"a manifest":        {sparse("m.json", 1<<32), "mutate --gradle-command true --manifest m.json"},
		"a size bomb":       {archive(100, 100<<20), "evidence verify pack.zip"},
		"a pack's members":  {archive(6*evidence.MaxMembers, 0), "evidence verify pack.zip"},
	} {
		b := build{clitest.Call{Dir: NewDir(t, nil)}}
		tc.write(b)
		binary(t, "kmp-test")
		start := time.Now()
		e := b.through([]string{"sh"}, `ulimit -d 524288; exec "$@"`, strings.Fields(tc.command)...)
		t.Logf("%s: %v", name, time.Since(start))
		e.Want(3, result.EnvironmentError, result.LimitExceeded)
		b.Remove(".")
	}
}
