package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegithub"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestOneCommentThatLaterRunsUpdate(t *testing.T) {
	j := pullRequest(t)
	j.failTests(1, "expected 2")
	j.JSON("merge").Want(1, result.TestsFailed, result.ModuleFailed)
	check, comment := j.github.Checks[0], j.github.Comments[0]
	Equal(t, "check", [3]string{check.Name, check.HeadSHA, check.Conclusion}, [3]string{"kmp-test", j.head, "failure"})
	Contains(
		t,
		comment.Body,
		"❌ 1 of 1 test failed",
		"expected 2",
		"https://git.example.invalid/acme/shop/blob/"+j.head+"/"+testFile+"#L2",
	)
	Contains(t, j.runner.Read("summary"), "expected 2")
	Equal(
		t,
		"outputs",
		j.outputs(),
		map[string]string{"status": "tests-failed", "tests-total": "1", "tests-failed": "1",
			"line-coverage": "50", "patch-coverage": "", "envelope-path": j.Path(".kmp-test-runner/envelope.json")},
	)
	var record map[string]any
	Must(t, json.Unmarshal([]byte(check.Output.Annotations[0].RawDetails), &record))
	Equal(
		t,
		"record",
		record,
		map[string]any{
			"kmp_test": 1.0,
			"kind":     "test_failure",
			"module":   "core",
			"file":     testFile,
			"line":     2.0,
			"test":     "demo.SumsTest.case 0",
			"type":     "java.lang.AssertionError",
			"cause":    "expected 2",
			"tasks":    []any{"jvmTest"},
		},
	)

	// Someone quotes the marker, and many comments come before ours.
	ours := *comment
	*comment = fakegithub.Comment{
		ID:   1,
		Pull: pullNumber,
		Body: ours.Body,
		User: fakegithub.User{Login: "visitor", Type: "User"},
	}
	for id := 2; id < 135; id++ {
		j.github.Comments = append(j.github.Comments, &fakegithub.Comment{ID: id, Pull: pullNumber, Body: "Looks good"})
	}
	ours.ID = 135
	j.github.Comments = append(j.github.Comments, &ours)

	j.Write(junitFile, Suite(Pass("demo.SumsTest", "adds")))
	j.With("GITHUB_RUN_ID=101").JSON("merge").OK()
	Contains(t, ours.Body, "✅ 1 test passed")
	Contains(t, comment.Body, "❌")
	if lines := strings.Count(ours.Body, "\n"); lines > 8 || len(j.github.Comments) != 135 {
		t.Errorf("%d comments, and the green one has %d lines", len(j.github.Comments), lines)
	}

	j.failTests(1, "old news")
	j.With("GITHUB_RUN_ID=100", "GITHUB_RUN_ATTEMPT=2").JSON("merge")
	Contains(t, ours.Body, "✅")
	for i, other := range []string{"GITHUB_WORKFLOW=Nightly", "GITHUB_JOB=other", "KMP_TEST_NAME=ios", "KMP_TEST_MATRIX_INDEX=1"} {
		j.With("GITHUB_RUN_ID=102", other).JSON("merge")
		Equal(t, "comments after "+other, len(j.github.Comments), 136+i)
	}
	Contains(t, ours.Body, "✅")
}

func TestLinesAreThoseOfTheHeadEvenInAShallowClone(t *testing.T) {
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

	c := clitest.Call{Dir: NewDir(t, nil)}
	c.Git("clone", "-q", "--depth=1", "--branch=merge", "file://"+origin.Root, ".")
	c.Write(
		junitFile,
		Suite(
			failing("a", "m", 35),
			Fail("demo.OnlyOnMainTest", "a", "m", "demo.OnlyOnMainTest.a(OnlyOnMainTest.kt:3)"),
		),
	)
	c.Write(coverageFile, Kover(Covered("demo", "Sums.kt", " -++--+-")))
	j := onPullRequest(c, fakegithub.New(t), head)
	e := j.JSON("merge")
	Equal(t, "changed lines", e.Coverage.Patch.Lines(), result.Ratio{Covered: 1, Missed: 1})
	var places []string
	for _, a := range j.github.Checks[0].Output.Annotations {
		places = append(places, fmt.Sprint(a.Level, " ", a.Path, ":", a.StartLine))
	}
	Equal(t, "annotations", places, []string{"failure " + testFile + ":32", "warning " + mainFile + ":7"})
	Contains(
		t,
		j.github.Comments[0].Body,
		head+"/"+testFile+"#L32",
		c.Git("rev-parse", "HEAD")+"/core/src/commonTest/kotlin/demo/OnlyOnMainTest.kt#L3",
	)
}

func TestPushAndMergeGroupGetACheckAndNoComment(t *testing.T) {
	origin := project(t)
	base := origin.Commit()
	origin.Git("checkout", "-q", "-b", "topic")
	origin.Write(mainFile, Source("demo", 6))
	for range 3 {
		origin.Commit()
	}
	for event, payload := range map[string]map[string]any{"push": {}, "merge_group": {"merge_group": map[string]any{"base_sha": base}}} {
		c := clitest.Call{Dir: NewDir(t, nil)}
		c.Git("clone", "-q", "--depth=1", "--branch=topic", "file://"+origin.Root, ".")
		c.Write(junitFile, Suite(Pass("a.B", "c")))
		c.Write(coverageFile, Kover(Covered("demo", "Sums.kt", " ++--+")))
		j := inWorkflow(c, fakegithub.New(t), event, payload)
		Equal(
			t,
			event+": changed lines",
			j.JSON("merge", "--min-patch-coverage", "100").OK().Coverage.Patch.Lines(),
			result.Ratio{Covered: 1},
		)
		Equal(
			t,
			event+": posts",
			[]any{len(j.github.Comments), j.github.Checks[0].HeadSHA, j.github.Checks[0].Conclusion},
			[]any{0, j.head, "success"},
		)
	}
}

func TestFiveThousandFailuresFitEveryLimit(t *testing.T) {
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
	const failures, requests = 120, 5 // three batches, then list and post the comment
	for _, fault := range []fakegithub.Fault{fakegithub.Forbidden, fakegithub.Unprocessable, fakegithub.TooManyRequests, fakegithub.SecondaryLimit,
		fakegithub.HourlyLimit, fakegithub.BadGateway, fakegithub.LateBadGateway, fakegithub.LostReply} {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			first := pullRequest(t)
			first.failTests(failures, "m")
			for at := range requests {
				j := onPullRequest(first.Call, fakegithub.New(t), first.head)
				j.github.Faults = map[int]fakegithub.Fault{at: fault}
				e := j.JSON("merge").Want(1, result.TestsFailed, result.ModuleFailed)
				var titles []string
				for _, check := range j.github.Checks {
					for _, a := range check.Output.Annotations {
						titles = append(titles, a.Title)
					}
				}
				slices.Sort(titles)
				final := fault == fakegithub.Forbidden || fault == fakegithub.Unprocessable
				checkWhole, commented := len(j.github.Checks) == 1 &&
					len(titles) == failures, len(
					j.github.Comments,
				) == 1
				switch {
				case len(j.github.Checks) > 1 || len(j.github.Comments) > 1 || len(slices.Compact(slices.Clone(titles))) != len(titles):
					t.Errorf("request %d: something was posted twice: %v", at, j.github.Requests)
				case !checkWhole && (!final || at > 2), !commented && (!final || at <= 2):
					t.Errorf("request %d: a sink that could work did not: %v", at, j.github.Requests)
				case (checkWhole && commented) != (len(e.Warnings) == 0),
					checkWhole == strings.Contains(e.Output.Stderr, "::error "):
					t.Errorf("request %d: warnings %v, log %.200s", at, e.Warnings, e.Output.Stderr)
				}
				Contains(t, j.runner.Read("summary"), "120 of 120 tests failed")
			}
		})
	}
}

func TestAReadOnlyTokenFallsBackToTheLog(t *testing.T) {
	j := pullRequest(t)
	j.github.ReadOnly = true
	j.failTests(12, "100% wrong,\nreally")
	out := j.Text("merge")
	Equal(t, "exit", out.ExitCode, 1)
	Equal(t, "log annotations", strings.Count(out.Stdout, "::error "), 10)
	Contains(
		t,
		out.Stdout,
		"::error endLine=2,file="+testFile+",line=2,title=SumsTest.case 0 failed on jvmTest::100%25 wrong,%0Areally",
		"publish_denied",
	)

	j.Write(junitFile, Suite(Pass("a.B", "c")))
	j.JSON("merge").OK()
}

func TestUsersTextStaysText(t *testing.T) {
	j := pullRequest(t)
	j.JSON("merge")
	marker, _, _ := strings.Cut(j.github.Comments[0].Body, "\n")
	hostile := "EVIL ` `` **EVIL** <img src=EVIL> [EVIL](http://EVIL.invalid) @EVIL | </details> ##[error]EVIL \x1b[31m " + marker +
		"\n```\n# EVIL\n````\n::error::EVIL\n  ::stop-commands::EVIL\r::warning::EVIL"
	slow := strings.Replace(Pass(hostile, hostile), "0.01", "5", 1)
	flaky := strings.Replace(
		strings.ReplaceAll(failing(hostile+"2", hostile, 3), "failure", "flakyFailure"),
		"SumsTest",
		"Other",
		1,
	)
	j.Write(junitFile, Suite(failing(hostile, hostile, 3), slow, flaky))
	j.Write("EVIL|<b>@EVIL_`/build/test-results/*EVIL*|/a.xml", Suite(Pass("a.B", "c")))
	j.Write("core/build/test-results/jvmTest/<i>@EVIL ##[x].xml", "cut")
	j.runner.Write("summary", "")
	text := j.Text("merge", "--verbosity", "full")

	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	for name, page := range map[string]string{"comment": j.github.Comments[0].Body, "check": j.github.Checks[1].Output.Summary, "summary": j.runner.Read("summary")} {
		var rendered bytes.Buffer
		Must(t, markdown.Convert([]byte(page), &rendered))
		Contains(t, rendered.String(), "&lt;img src=EVIL&gt;", "<table>")
		outsideCode := regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`).ReplaceAllString(rendered.String(), "")
		if strings.Contains(outsideCode, "EVIL") || strings.Count(page, "<!--") > 1 {
			t.Errorf("the %s has markup of the user's:\n%s", name, outsideCode)
		}
	}
	Equal(t, "comments", len(j.github.Comments), 1)

	j.github.ReadOnly = true
	asJSON := j.JSON("merge")
	Contains(t, asJSON.Failures()[0].Cause, "##[error]EVIL")
	for line := range strings.FieldsFuncSeq(text.Stdout+text.Stderr+asJSON.Output.Stdout+asJSON.Output.Stderr, func(r rune) bool { return r == '\n' || r == '\r' }) {
		ours := strings.HasPrefix(line, "::error endLine=")
		if strings.Contains(line, "##[") || strings.Contains(line, "\x1b") ||
			strings.HasPrefix(strings.TrimSpace(line), "::") && !ours {
			t.Errorf("the runner would obey %.200q", line)
		}
	}
}
