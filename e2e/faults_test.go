//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"testing"
	"time"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestAFullOrReadOnlyDisk(t *testing.T) {
	b := basic(t)
	s := b.shard("--shards", "1")
	whole, ownMounts := s.merge().OK(), []string{"unshare", "--mount", "sh"}
	disk, left := NewDir(t, nil), NewDir(t, nil)
	for _, kilobytes := range []int{4, 20, 36} {
		script := fmt.Sprintf(
			`mount -t tmpfs -o size=%dk none %s; trap 'cp -R %[2]s %s/%[1]d' EXIT; "$@"`,
			kilobytes,
			disk.Root,
			left.Root,
		)
		ran := b.through(
			ownMounts,
			script,
			"run",
			"--plan",
			s.folder.Path("plan.json"),
			"--shard",
			"linux-1",
			"--out",
			disk.Root,
		)
		merged := b.JSON(
			"merge",
			"--plan",
			s.folder.Path("plan.json"),
			"--results",
			left.Path(fmt.Sprint(kilobytes)),
			"--min-line-coverage",
			"1",
		)
		Equal(t, fmt.Sprint("exits with ", kilobytes, " KB"), []int{ran.ExitCode, merged.ExitCode}, []int{3, 3})
	}

	script := fmt.Sprintf(
		`mount -t tmpfs -o size=4k none %s; trap 'ls %[1]s >%s' EXIT; "$@"`,
		disk.Root,
		left.Path("listing"),
	)
	e := b.through(ownMounts, script, "merge", "--plan", s.folder.Path("plan.json"), "--results", s.folder.Path("results"), "--out", disk.Root, "--events", "/dev/full").
		OK()
	Equal(
		t,
		"a merge without room",
		[]any{e.Tests, clitest.Codes(e.Warnings), e.Evidence == nil, left.Read("listing")},
		[]any{whole.Tests, []result.Code{result.PublishFailed}, true, "envelope.json\n"},
	)

	const readOnly = `mount --bind "$PWD" "$PWD"; mount -o remount,bind,ro "$PWD"; cd "$PWD"; exec "$@"`
	b.through(ownMounts, readOnly, "parallel").Want(3, result.EnvironmentError, result.IOError)
	Equal(t, "a merge in a read-only folder", b.through(ownMounts, readOnly, "merge").OK().Tests, whole.Tests)
}

func TestAKilledRunOrADamagedCacheCostsNoResult(t *testing.T) {
	b := basic(t)
	b.Call = b.With("KMP_TEST_HISTORY=.kmp-test-runner/history")
	whole := b.JSON("parallel").OK()
	same := func(when string) {
		e := b.JSON("parallel").OK()
		Equal(t, when, []any{e.Tests, e.Coverage.Lines()}, []any{whole.Tests, whole.Coverage.Lines()})
	}
	start := time.Now()
	same("a second time")
	took, random := time.Since(start), rand.New(rand.NewPCG(1, 2))
	for range 8 {
		cmd := exec.Command(binary(t, "kmp-test"), "parallel")
		cmd.Dir, cmd.Env = b.Root, append(clitest.Environ(), b.Env...)
		Must(t, cmd.Start())
		time.Sleep(time.Duration(random.Float64() * 1.1 * float64(took)))
		_, _ = cmd.Process.Kill(), cmd.Wait()
		for _, file := range b.glob(".kmp-test-runner/**/*.json") {
			Equal(t, file+" is whole", json.Valid([]byte(b.Read(file))), true)
		}
		b.JSON("evidence", "verify").OK()
	}
	same("after the kills")

	for _, file := range b.glob(".kmp-test-runner/{cache,history}/**/*.json") {
		b.Write(file, b.Read(file)[:len(b.Read(file))/2])
	}
	b.Write(".kmp-test-runner/kmp-test.init.gradle", "broken(")
	same("with every cached file cut off")
}
