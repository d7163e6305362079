package judge_test

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/judge"
)

func TestTheBuildsOwnRetries(t *testing.T) {
	wantTests(t, []scenario{
		{"a pass follows the failures", jvm, passed("A.a=fail A.b=pass A.a=fail A.a=pass"), "A.b=pass A.a=flaky"},
		{"a same-named test passes later", jvm, passed("A.a=fail A.a=pass A.a=pass"), "A.a=flaky A.a=pass"},
		{"the pass came first", jvm, passed("A.a=pass A.a=fail"), "A.a=pass A.a=fail"},
		{"a skip follows", native, passed("A.a=fail A.a=skip"), "A.a=fail A.a=skip"},
		{"the pass is another suite's", jvm, passed("All/A.a=fail A.a=pass"), "All/A.a=fail A.a=pass"},
		{"the task failed", jvm, failed("A.a=fail A.a=pass"), "A.a=fail A.a=pass"},
		{"the task ignores failures", jvm, ignoring("A.a=fail A.a=pass"), "A.a=fail A.a=pass"},
	})
}

func TestAFailureWithoutAReason(t *testing.T) {
	wantTests(t, []scenario{
		{"is an ignored test on a device that succeeded", device, passed("A.a=mute A.b=pass"), "A.a=skip A.b=pass"},
		{"stays on a device that failed", device, failed("A.a=mute"), "A.a=fail"},
		{"stays on a device that ignores failures", device, ignoring("A.a=mute"), "A.a=fail"},
		{"stays on a JVM", jvm, passed("A.a=mute"), "A.a=fail"},
		{"is ignored if a retry succeeds with it", device, failed("A.a=mute", succeeding("A.a=mute")), "A.a=skip"},
		{"stays if the retry fails with it", device, failed("A.a=mute", ofMethods("A.a=mute")), "A.a=fail"},
		{"stays if the retry only skips it", device, failed("A.a=mute", ofMethods("A.a=skip")), "A.a=fail"},
		{"is flaky if the retry passes", device, failed("A.a=mute", ofMethods("A.a=pass")), "A.a=flaky"},
		{
			"takes no pass back", device,
			failed("A.a=mute A.b=fail", ofMethods("A.a=pass"), ofLeg("A.a=mute A.b=pass")),
			"A.a=flaky A.b=flaky",
		},
		{"does not replace one with a reason", device, failed("A.a=fail", succeeding("A.a=mute")), "A.a=fail"},
	})
}

func TestAFailureThatEndedTheRunIsNeverExcused(t *testing.T) {
	failFast := jvm
	failFast.FailFast = true
	again := ofMethods("A.a=pass")
	wantTests(t, []scenario{
		{"by a quarantine", jvm, crashed("Exit 1", "A.a=pass A.known=fail"), "A.a=pass A.known=crash"},
		{"by a retry", jvm, crashed("Exit 1", "A.a=fail", again), "A.a=crash"},
		{"by a retry of the whole leg", device, failed("A.a=crash", ofLeg("A.b=pass")), "A.a=crash A.b=pass"},
		{"under the build's own failFast", failFast, ignoring("A.known=fail"), "A.known=crash"},
		{"when it ended a retry", device, failed("A.known=fail", ofMethods("A.known=crash")), "A.known=crash"},
	})
}

func interrupted(test shardfile.Interruption, tests string) judge.Attempt {
	return attempt(shardfile.Leg{Outcome: shardfile.Executed, Interrupted: &test}, tests)
}

func TestTheTestInWhichAJVMEndedFails(t *testing.T) {
	exited := shardfile.Interruption{Class: "A", Name: "b"}
	stalled := shardfile.Interruption{Class: "A", Name: "b", Stalled: true}
	inSetUp := shardfile.Interruption{Class: "A"}
	wantTests(t, []scenario{
		{"it is shown as skipped", jvm, interrupted(exited, "A.a=skip All/A.b=skip"), "A.a=skip A.b=crash"},
		{"it is not shown", jvm, interrupted(exited, "A.a=pass"), "A.a=pass A.b=crash"},
		{"a same-named test passed", jvm, interrupted(exited, "A.b=pass"), "A.b=pass A.b=crash"},
		{"a skip has its class's name", jvm, interrupted(exited, "A.A=skip"), "A.A=skip A.b=crash"},
		{"it stalled, and is shown as failed", jvm, interrupted(stalled, "A.b=fail"), "A.b=crash"},
		{"its class is shown as skipped", jvm, interrupted(inSetUp, "B.b=skip A.A=skip"), "B.b=skip A.(set-up)=crash"},
	})
}

func TestAnInterruptedTestSaysWhatHappened(t *testing.T) {
	exited := judged(jvm, interrupted(shardfile.Interruption{Class: "A", Name: "a"}, "")).Cases[0].Failure
	Contains(t, exited.Message, "exit or halt")

	hanging := shardfile.Interruption{Class: "A", Name: "a", Stalled: true, Trace: "at A.a"}
	stalled := judged(jvm, interrupted(hanging, "")).Cases[0].Failure
	Contains(t, stalled.Message, "made no progress")
	Equal(t, "trace", stalled.Trace, hanging.Trace)
}

func TestAnUnknownFailureIsADeadProcessOnlyInARunThatEndedEarly(t *testing.T) {
	const tests = "A.a=pass A.b=fail A.c=fail"
	unknown := &junit.Failure{Type: "Unknown", Message: "Unknown"}

	died := crashed("Signal 11", tests)
	died.Cases[2].Failure = unknown
	got := judged(native, died).Cases
	Equal(t, "the earlier failure", got[1].Failure.Message, "A.b went wrong")
	Contains(t, got[2].Failure.Message, "later tests did not run", "Signal 11")

	finished := failed(tests)
	finished.Cases[2].Failure = unknown
	Equal(t, "the failure in a whole run", judged(native, finished).Cases[2].Failure, unknown)
}

func TestJudgingLeavesTheAttemptAsItWas(t *testing.T) {
	const tests = "A.a=fail A.a=pass A.b=fail"
	for _, made := range []judge.Attempt{passed(tests), crashed("Exit 1", tests), failed(tests, succeeding(tests))} {
		judged(jvm, made)
		Equal(t, "cases", made.Cases, cases(tests))
		for _, again := range made.RetryCases {
			Equal(t, "the retry's cases", again, cases(tests))
		}
	}
}

// Nearly every leg is green, and a merge can have a million cases.
func TestAGreenLegsCasesAreNotCopied(t *testing.T) {
	made := passed("A.a=pass A.b=skip")
	settled := judge.Settle(jvm, made, inQuarantine).Cases()
	Equal(t, "they are the attempt's own", &settled[0] == &made.Cases[0], true)
}
