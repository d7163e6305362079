//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/bench/tree"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

type seenInBrowser struct {
	Requests, Errors, Views                 []string
	All, Filtered, Name, Opened, MarkedText string
	Marked, Missed, ImageWidth, Injected    int
	HasDark                                 bool
}

func browse(t *testing.T, page, search string) (seen seenInBrowser) {
	chrome, err := exec.LookPath("chromium")
	Must(t, err)
	cmd := exec.Command("node", filepath.Join(ProjectRoot(), "e2e/testdata/report.js"), page, search)
	cmd.Env, cmd.Stderr = append(
		os.Environ(),
		"CHROME_BIN="+chrome,
		"NODE_PATH="+os.Getenv("KMP_RIG")+"/node/node_modules",
	), os.Stderr
	out, err := cmd.Output()
	Must(t, errors.Join(err, json.Unmarshal(out, &seen)))
	t.Logf("%s", out)
	Equal(
		t,
		"requests, errors and markup",
		[]any{seen.Requests, seen.Errors, seen.Injected, seen.Opened, seen.HasDark},
		[]any{[]string{"file://" + page}, []string{}, 0, seen.Name, true},
	)
	return seen
}

func TestThePackOfARedShardedRun(t *testing.T) {
	const markup = `</script><img id=injected src=http://127.0.0.1:9/x>`
	b := basic(t)
	b.Write("lib/src/test/java/demo/RowsTest.java", `package demo;
		@org.junit.runner.RunWith(org.junit.runners.Parameterized.class) public class RowsTest {
			@org.junit.runners.Parameterized.Parameters(name = "{0}") public static Object[] rows() { return new Object[] {"`+markup+`"}; }
			@org.junit.runners.Parameterized.Parameter public String row;
			@org.junit.Test public void isEmpty() { org.junit.Assert.assertEquals("", row); }
			@org.junit.Test public void passes() {}
		}`)
	var picture bytes.Buffer
	Must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 30, 20))))
	b.Write("diff.png", picture.String())
	history := slowHistory(t, ":lib:test", ":tools:test")
	s := b.shard("--shards", "2", "--history", history, "--attach", "*.png")
	s.Call = s.With("KMP_TEST_HISTORY=" + history)
	e := s.merge().Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(t, "shards", len(s.runs), 2)
	b.JSON("evidence", "verify", e.Evidence.File, "--seal", e.Evidence.Seal).OK()

	members := clitest.Unzip(t, e.Evidence.File)
	for _, name := range []string{"plan.json", "envelope.json", "junit.xml", "badge.svg", "shards/shard-linux-2-attempt-1/gradle.log", "shards/shard-linux-1-attempt-1/attachments/diff.png"} {
		Equal(t, "has "+name, members[name] != "", true)
	}
	for name, content := range members {
		changed := maps.Clone(members)
		changed[name] = content + " "
		b.JSON("evidence", "verify", clitest.Zip(t, changed)).Want(3, result.EnvironmentError, result.EvidenceInvalid)
		delete(changed, name)
		b.JSON("evidence", "verify", clitest.Zip(t, changed)).Want(3, result.EnvironmentError, result.EvidenceInvalid)
	}

	opener := NewDir(t, map[string]string{"open": `#!/bin/sh` + "\n" + `cp "$1" "$0.new" && mv "$0.new" "$0.html"`})
	Must(t, os.Chmod(opener.Path("open"), 0o755))
	b.With("BROWSER="+opener.Path("open")).JSON("evidence", "view").OK()
	waitFor(t, func() bool { _, err := os.Stat(opener.Path("open.html")); return err == nil })
	seen := browse(t, opener.Path("open.html"), "rows")
	Equal(
		t,
		"the page",
		[]any{seen.All, seen.Filtered, seen.Name, seen.Marked, seen.Missed, seen.ImageWidth, seen.Views},
		[]any{
			"7 of 7 tests", "1 of 7 tests", "demo.RowsTest.isEmpty[" + markup + "]", 5, 2, 30,
			[]string{"Failures", "Modules", "Tests", "Coverage", "Risk", "Timeline", "Screenshots", "Trends"},
		},
	)
	Contains(t, seen.MarkedText, `assertEquals("", row)`)

	again := b.JSON("evidence", "rerun").Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(t, "what ran again", []any{counts(again), again.Planned()}, []any{[3]int{1, 1, 0}, []string{":lib:test"}})
	b.Edit("lib/src/test/java/demo/RowsTest.java", `assertEquals("", row)`, "assertNotNull(row)")
	Equal(t, "after the fix", b.JSON("evidence", "rerun").OK().Tests.Passed, 1)
}

func TestTheReportOfFiftyThousandTests(t *testing.T) {
	c := clitest.Call{Dir: NewDir(t, nil)}
	truth, err := tree.Write(c.Root, 70, 2027)
	Must(t, errors.Join(err, truth.Change(c.Root)))
	c.JSON("merge", "--html", "report.html").Want(1, result.TestsFailed, result.ModuleFailed)
	seen := browse(t, c.Path("report.html"), "case")
	Equal(
		t,
		"counts",
		strings.ReplaceAll(seen.Filtered, ",", ""),
		fmt.Sprintf("%d of %d tests", truth.Failed, truth.Tests),
	)
}
