//go:build e2e

package e2e

import (
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestAHangingTestIsNamedWhileOthersSurvive(t *testing.T) {
	b := basic(t)
	b.Edit(sumsTest, addsZero, "try { Thread.sleep(Long.MAX_VALUE); } catch (InterruptedException e) {}")
	e := b.JSON("parallel", "--stall-timeout", "15", "--retries", "1").
		Want(3, result.Incomplete, result.Stalled, result.ModuleFailed)
	Contains(t, e.Errors[0].Message, "demo.SumsTest.addsZero")
	Equal(t, "place", place(e.Failures()[0].Place), b.at(sumsTest, "Thread.sleep"))
	Contains(
		t,
		b.Read(".kmp-test-runner/last-run/"+e.Attachments[0].File),
		"Full thread dump",
		"demo.SumsTest.addsZero",
	)
	Equal(t, "legs", e.Tasks, result.Tasks{Total: 3, Passed: 2, Failed: 1})
}

func TestRetriesAndQuarantine(t *testing.T) {
	b := basic(t)
	b.Call = b.With("KMP_TEST_EXCLUDE_TASK=app:*,tools:*", "KMP_TEST_HISTORY=history")
	clean := b.JSON("parallel").OK()
	b.Edit(
		sumsTest,
		addsZero,
		`java.io.File mark = new java.io.File("build/failed"); assertEquals(false, !mark.delete() && mark.mkdirs());`,
	)
	for run := range 2 {
		e := b.JSON("parallel", "--retries", "1").OK()
		Equal(
			t,
			"result",
			[]any{counts(e), e.Flaky[0].Test, e.Coverage.Lines(), e.Flaky[0].Rate != nil},
			[]any{counts(clean), "demo.SumsTest.addsZero", clean.Coverage.Lines(), run == 1},
		)
		Equal(
			t,
			"the failed test and the skipped one beside it",
			strings.Count(b.Read(b.glob("**/last-run/*/junit/*-retry-1/*.xml")[0]), "<testcase"),
			2,
		)
	}

	b.Edit(sumsTest, "assertEquals(3,", "assertEquals(4,")
	e := b.JSON("parallel", "--retries", "2").Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(
		t,
		"one that always fails beside one that fails once",
		[]any{e.Tests.Failed, e.Tests.Flaky, e.Failures()[0].Test, launches(b.lastLog())},
		[]any{1, 1, "demo.SumsTest.adds", 3},
	)

	b.Git("checkout", ".")
	b.Write("lib/src/test/java/SetUpTest.java", `public class SetUpTest {
		@org.junit.BeforeClass public static void up() { assert !new java.io.File("build/up").mkdirs(); }
		@org.junit.Test public void one() {} @org.junit.Test public void two() {} }`)
	b.Write("lib/src/test/java/SpecTest.java", `public class SpecTest extends junit.framework.TestCase {
		public String getName() { return "has a name (of its own)"; }
		public void testIt() { assert !new java.io.File("build/spec").mkdirs(); } }`)
	e = b.JSON("parallel", "--retries", "1").OK()
	Equal(
		t,
		"a set-up, and a name that no filter finds",
		[]int{e.Tests.Total, e.Tests.Flaky},
		[]int{clean.Tests.Total + 3, 2},
	)
	b.Git("clean", "-fdq", "lib")
	// As in a spec with one name at two levels, a filter finds only the one that passes.
	b.Write("lib/src/test/java/TwinTest.java", `import org.junit.runner.*;
		@RunWith(TwinTest.class) public class TwinTest extends Runner implements org.junit.runner.manipulation.Filterable {
			int tests = 2;
			public TwinTest(Class<?> self) {}
			Description test(int n) { return Description.createTestDescription("TwinTest", "works", n); }
			public void filter(org.junit.runner.manipulation.Filter filter) { if (!filter.shouldRun(Description.createTestDescription("TwinTest", "any"))) tests = 1; }
			public Description getDescription() { Description all = Description.createSuiteDescription(TwinTest.class); all.addChild(test(0)); return all; }
			public void run(org.junit.runner.notification.RunNotifier to) { for (int n = 0; n < tests; n++) {
				to.fireTestStarted(test(n));
				if (n == 1) to.fireTestFailure(new org.junit.runner.notification.Failure(test(n), new AssertionError()));
				to.fireTestFinished(test(n));
			} } }`)
	Equal(
		t,
		"beside a namesake that passes",
		b.JSON("parallel", "--retries", "1").Want(1, result.TestsFailed, result.ModuleFailed).Tests.Failed,
		1,
	)

	b.Git("clean", "-fdq", "lib")
	b.Edit(sumsTest, "assertEquals(3,", "assertEquals(4,")
	b.Write(
		".kmp-test-runner.json",
		`{"quarantine": [{"test": "SumsTest#adds", "reason": "Off by one", "expires": "2999-01-01"}]}`,
	)
	e = b.JSON("parallel").OK()
	Equal(
		t,
		"in quarantine",
		[]any{e.Tests.Failed, e.Tests.Quarantined, e.Failures()[0].Quarantined},
		[]any{0, 1, "Off by one"},
	)

	// With failFast the failure keeps other tests from running, which no quarantine can excuse.
	b.Write("lib/build.gradle", "test.failFast = true")
	Equal(
		t,
		"coverage under failFast",
		statuses(b.JSON("parallel").Want(1, result.TestsFailed, result.ModuleFailed))["lib"],
		result.PartialData,
	)
	b.Append("lib/build.gradle", "\ntest.ignoreFailures = true")
	b.JSON("parallel").Want(1, result.TestsFailed, result.ModuleFailed)
	b.Git("checkout", "lib/build.gradle")

	b.Edit(".kmp-test-runner.json", "2999", "2020")
	Equal(
		t,
		"expired",
		clitest.Codes(b.JSON("parallel").Want(1, result.TestsFailed, result.ModuleFailed).Warnings),
		[]result.Code{result.QuarantineExpired},
	)
}
