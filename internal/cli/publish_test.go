package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegithub"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestAFailureReachesEverySink(t *testing.T) {
	t.Parallel()
	j := pullRequest(t)
	j.failTests(1, "expected 2")
	j.JSON("merge").Want(1, result.TestsFailed, result.ModuleFailed)

	check := j.github.Checks[0]
	Equal(t, "the check's name", check.Name, "kmp-test")
	Equal(t, "the check's commit", check.HeadSHA, j.head)
	Equal(t, "the check's conclusion", check.Conclusion, "failure")
	link := "https://git.example.invalid/acme/shop/blob/" + j.head + "/" + testFile + "#L2"
	Contains(t, j.github.Comments[0].Body, "❌ 1 of 1 test failed", "expected 2", link)
	Contains(t, j.runner.Read("summary"), "expected 2")
	Equal(t, "outputs", j.outputs(), map[string]string{
		"status":         "tests-failed",
		"tests-total":    "1",
		"tests-failed":   "1",
		"line-coverage":  "50",
		"patch-coverage": "",
		"envelope-path":  j.Path(".kmp-test-runner/envelope.json"),
	})
	var record map[string]any
	Must(t, json.Unmarshal([]byte(check.Output.Annotations[0].RawDetails), &record))
	Equal(t, "the annotation's record", record, map[string]any{
		"kmp_test": 1.0,
		"kind":     "test_failure",
		"module":   "core",
		"file":     testFile,
		"line":     2.0,
		"test":     "demo.SumsTest.case 0",
		"type":     "java.lang.AssertionError",
		"cause":    "expected 2",
		"tasks":    []any{"jvmTest"},
	})
}

func TestALaterRunUpdatesOurCommentAndNoQuoteOfIt(t *testing.T) {
	t.Parallel()
	j := pullRequest(t)
	j.failTests(1, "expected 2")
	j.JSON("merge")

	// A visitor quotes our comment with its marker, and more than a page of comments comes before ours.
	const comments = 135
	ours := j.github.Comments[0]
	ours.ID = comments
	visitor := fakegithub.User{Login: "visitor", Type: "User"}
	quote := &fakegithub.Comment{ID: 1, Pull: pullNumber, Body: ours.Body, User: visitor}
	j.github.Comments = []*fakegithub.Comment{quote}
	for id := 2; id < comments; id++ {
		j.github.Comments = append(j.github.Comments, &fakegithub.Comment{ID: id, Pull: pullNumber, Body: "Looks good"})
	}
	j.github.Comments = append(j.github.Comments, ours)

	j.Write(junitFile, Suite(Pass("demo.SumsTest", "adds")))
	j.With("GITHUB_RUN_ID=101").JSON("merge").OK()
	Contains(t, ours.Body, "✅ 1 test passed")
	Contains(t, quote.Body, "❌")
	Equal(t, "comments", len(j.github.Comments), comments)
	if lines := strings.Count(ours.Body, "\n"); lines > 8 {
		t.Errorf("the green comment has %d lines", lines)
	}
}

func TestARerunOfAnOlderRunLeavesTheCommentAlone(t *testing.T) {
	t.Parallel()
	j := pullRequest(t)
	j.With("GITHUB_RUN_ID=101").JSON("merge").OK()
	j.failTests(1, "old news")
	j.With("GITHUB_RUN_ID=100", "GITHUB_RUN_ATTEMPT=2").JSON("merge")
	Equal(t, "comments", len(j.github.Comments), 1)
	Contains(t, j.github.Comments[0].Body, "✅")
}

func TestEachSuiteHasACommentOfItsOwn(t *testing.T) {
	t.Parallel()
	j := pullRequest(t)
	j.JSON("merge").OK()
	j.failTests(1, "expected 2")
	others := []string{"GITHUB_WORKFLOW=Nightly", "GITHUB_JOB=other", "KMP_TEST_NAME=ios", "KMP_TEST_MATRIX_INDEX=1"}
	for i, other := range others {
		j.With("GITHUB_RUN_ID=102", other).JSON("merge")
		Equal(t, "comments after "+other, len(j.github.Comments), 2+i)
	}
	Contains(t, j.github.Comments[0].Body, "✅")
}

func TestLinesAreThoseOfTheHeadEvenInAShallowClone(t *testing.T) {
	t.Parallel()
	origin := project(t)
	origin.Commit()
	origin.Git("checkout", "-q", "-b", "topic")
	origin.Write(mainFile, Source("demo", 7))
	head := origin.Commit()
	origin.Git("checkout", "-q", "main")
	origin.Edit(testFile, "val line2 ", "val a = 1\nval b = 2\nval c = 3\nval line2 ")
	origin.Edit(mainFile, "val line2 ", "val fromMain = 1\nval line2 ")
	origin.Write("core/src/commonTest/kotlin/demo/OnlyOnMainTest.kt", Source("demo", 9))
	origin.Commit()
	origin.Git("branch", "merge", origin.TestMerge("topic"))

	c := folder(t, nil)
	c.Git("clone", "-q", "--depth=1", "--branch=merge", "file://"+origin.Root, ".")
	onlyOnMain := Fail("demo.OnlyOnMainTest", "a", "m", "demo.OnlyOnMainTest.a(OnlyOnMainTest.kt:3)")
	c.Write(junitFile, Suite(failing("a", "m", 35), onlyOnMain))
	c.Write(coverageFile, Kover(Covered("demo", "Sums.kt", " -++--+-")))
	j := onPullRequest(c, fakegithub.New(t), head)
	e := j.JSON("merge")
	Equal(t, "changed lines", e.Coverage.Patch.Lines(), result.Ratio{Covered: 1, Missed: 1})
	var places []string
	for _, a := range j.github.Checks[0].Output.Annotations {
		places = append(places, fmt.Sprint(a.Level, " ", a.Path, ":", a.StartLine))
	}
	Equal(t, "annotations", places, []string{"failure " + testFile + ":32", "warning " + mainFile + ":7"})
	linkToHead := head + "/" + testFile + "#L32"
	linkToTestMerge := c.Git("rev-parse", "HEAD") + "/core/src/commonTest/kotlin/demo/OnlyOnMainTest.kt#L3"
	Contains(t, j.github.Comments[0].Body, linkToHead, linkToTestMerge)
}

func TestPushAndMergeGroupGetACheckAndNoComment(t *testing.T) {
	t.Parallel()
	origin := project(t)
	base := origin.Commit()
	origin.Git("checkout", "-q", "-b", "topic")
	origin.Write(mainFile, Source("demo", 6))
	for range 3 {
		origin.Commit()
	}
	for event, payload := range map[string]map[string]any{
		"push":        {},
		"merge_group": {"merge_group": map[string]any{"base_sha": base}},
	} {
		t.Run(event, func(t *testing.T) {
			c := folder(t, nil)
			c.Git("clone", "-q", "--depth=1", "--branch=topic", "file://"+origin.Root, ".")
			c.Write(junitFile, Suite(Pass("a.B", "c")))
			c.Write(coverageFile, Kover(Covered("demo", "Sums.kt", " ++--+")))
			j := inWorkflow(c, fakegithub.New(t), event, payload)
			e := j.JSON("merge", "--min-patch-coverage", "100").OK()
			Equal(t, "changed lines", e.Coverage.Patch.Lines(), result.Ratio{Covered: 1})
			Equal(t, "comments", j.github.Comments, nil)
			Equal(t, "the check's commit", j.github.Checks[0].HeadSHA, j.head)
			Equal(t, "the check's conclusion", j.github.Checks[0].Conclusion, "success")
		})
	}
}

func TestFiveThousandFailuresFitEveryLimit(t *testing.T) {
	t.Parallel()
	j := pullRequest(t)
	j.failTests(5000, strings.Repeat("é✓ ", 300))
	e := j.JSON("merge", "--verbosity", "summary").Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(t, "failed", e.Tests.Failed, 5000)
	Equal(t, "warnings", e.Warnings, nil)
	Equal(t, "annotations", len(j.github.Checks[0].Output.Annotations), 1000)
	Equal(t, "requests", len(j.github.Requests), 22)
	for _, page := range []string{j.github.Comments[0].Body, j.github.Checks[0].Output.Summary} {
		Contains(t, page, "5,000 of 5,000 tests failed", "Left out", " failures", "4,000 annotations")
	}
	if summary := j.runner.Read("summary"); len(summary) > 1<<20 || !strings.Contains(summary, "Left out") {
		t.Errorf("the summary has %d bytes", len(summary))
	}
}

func TestAFaultAtAnyRequestPostsNothingTwice(t *testing.T) {
	t.Parallel()
	const failures = 120
	// The check's annotations take three requests. Two more list the comments and post ours.
	const checkRequests, requests = 3, 5
	red := pullRequest(t)
	red.failTests(failures, "m")
	for fault, isFinal := range map[fakegithub.Fault]bool{
		fakegithub.Forbidden:       true,
		fakegithub.Unprocessable:   true,
		fakegithub.TooManyRequests: false,
		fakegithub.SecondaryLimit:  false,
		fakegithub.HourlyLimit:     false,
		fakegithub.BadGateway:      false,
		fakegithub.LateBadGateway:  false,
		fakegithub.LostReply:       false,
	} {
		for request := range requests {
			t.Run(fmt.Sprint(fault, " at request ", request), func(t *testing.T) {
				t.Parallel()
				c := folder(t, nil)
				Must(t, os.CopyFS(c.Root, os.DirFS(red.Root)))
				j := onPullRequest(c, fakegithub.New(t), red.head)
				j.github.Faults = map[int]fakegithub.Fault{request: fault}
				e := j.JSON("merge").Want(1, result.TestsFailed, result.ModuleFailed)

				titles := annotationTitles(j.github)
				if len(j.github.Checks) > 1 || len(j.github.Comments) > 1 || len(sets.Of(titles...)) != len(titles) {
					t.Errorf("something was posted twice: %v", j.github.Requests)
				}
				checkIsWhole := len(titles) == failures
				commented := len(j.github.Comments) == 1
				mayLoseCheck := isFinal && request < checkRequests
				mayLoseComment := isFinal && request >= checkRequests
				if !checkIsWhole && !mayLoseCheck || !commented && !mayLoseComment {
					t.Errorf("a sink that could work did not: %v", j.github.Requests)
				}
				Equal(t, "there is a warning", len(e.Warnings) > 0, !checkIsWhole || !commented)
				Equal(t, "the log has annotations", strings.Contains(e.Output.Stderr, "::error "), !checkIsWhole)
				Contains(t, j.runner.Read("summary"), "120 of 120 tests failed")
			})
		}
	}
}

func annotationTitles(github *fakegithub.Server) []string {
	var titles []string
	for _, check := range github.Checks {
		for _, annotation := range check.Output.Annotations {
			titles = append(titles, annotation.Title)
		}
	}
	return titles
}

func TestAReadOnlyTokenFallsBackToTheLog(t *testing.T) {
	t.Parallel()
	j := pullRequest(t)
	j.github.ReadOnly = true
	j.failTests(12, "100% wrong,\nreally")
	out := j.Text("merge")
	Equal(t, "exit", out.ExitCode, 1)
	Equal(t, "log annotations", strings.Count(out.Stdout, "::error "), 10)
	const properties = "endLine=2,file=" + testFile + ",line=2,title=SumsTest.case 0 failed on jvmTest"
	Contains(t, out.Stdout, "::error "+properties+"::100%25 wrong,%0Areally", "publish_denied")

	j.Write(junitFile, Suite(Pass("a.B", "c")))
	j.JSON("merge").OK()
}
