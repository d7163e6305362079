package judge_test

import (
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/judge"
)

type scenario struct {
	name    string
	leg     planfile.Leg
	attempt judge.Attempt
	want    string
}

// wantTests also checks that the merge and the shard agree on whether the leg has passed.
func wantTests(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			verdict := judged(s.leg, s.attempt)
			Equal(t, "tests", spell(verdict.Cases), s.want)
			passes := !strings.Contains(s.want, "=fail") && !strings.Contains(s.want, "=crash")
			Equal(t, "it passes in the merge", verdict.Status == result.LegPassed, passes)
			Equal(t, "it passes in the shard", judge.Settle(s.leg, s.attempt, inQuarantine).Passes(), passes)
		})
	}
}

func TestARetryExcusesOnlyTheTestThatThenPassed(t *testing.T) {
	pass, fail := ofMethods("A.a=pass"), ofMethods("A.a=fail")
	wantTests(t, []scenario{
		{"it passes", jvm, failed("A.a=fail A.b=pass", pass), "A.a=flaky A.b=pass"},
		{"it fails again", jvm, failed("A.a=fail", fail), "A.a=fail"},
		{"it passes in the end", jvm, failed("A.a=fail", fail, pass), "A.a=flaky"},
		{"it is skipped", jvm, failed("A.a=fail", ofMethods("A.a=skip")), "A.a=fail"},
		{"it is not found", jvm, failed("A.a=fail", ofMethods("")), "A.a=fail"},
		{"another failure is not run", jvm, failed("A.a=fail A.b=fail", pass), "A.a=flaky A.b=fail"},
		{"the build retries it too", jvm, failed("A.a=fail", succeeding("A.a=fail A.a=pass")), "A.a=flaky"},
		{"a pass passes again", jvm, failed("A.a=pass A.b=fail", ofLeg("A.a=pass A.b=pass")), "A.a=pass A.b=flaky"},
		{"a pass now fails", jvm, failed("A.a=pass A.b=fail", ofLeg("A.a=fail A.b=pass")), "A.a=flaky A.b=flaky"},
		{"a pass is now skipped", jvm, failed("A.a=pass A.b=fail", ofLeg("A.a=skip A.b=pass")), "A.a=pass A.b=flaky"},
		{"the filter finds a new pass", jvm, failed("A.a=fail", ofMethods("A.a=pass B.b=pass")), "A.a=flaky"},
		{
			"the filter finds a new failure", jvm,
			failed("A.a=fail", ofMethods("A.a=pass B.b=fail")), "A.a=flaky B.b=fail",
		},
		{"a broken retry proves nothing", jvm, failed("A.a=fail", broken("Exit 1", "A.a=pass")), "A.a=fail"},
		{"a wider retry makes up for it", jvm, failed("A.a=fail", broken("No match", ""), pass), "A.a=flaky"},
	})
}

func TestATestOfTheSameNameExcusesNothing(t *testing.T) {
	const twins = "A.a=fail A.a=pass"
	wantTests(t, []scenario{
		{"only one runs again", jvm, failed(twins, ofMethods("A.a=pass")), twins},
		{"one fails again", jvm, failed(twins, ofMethods("A.a=pass A.a=fail")), twins},
		{"both pass", jvm, failed(twins, ofMethods("A.a=pass A.a=pass")), "A.a=flaky A.a=pass"},
		{"a new one passes", jvm, failed("A.a=fail", ofMethods(twins)), "A.a=fail"},
		{"the task ignores failures", jvm, ignoring("A.a=fail", succeeding(twins)), "A.a=fail"},
		{"it passes outside its suite", jvm, failed("All/A.a=fail", ofMethods("A.a=pass")), "All/A.a=fail"},
		{"a device's suite means nothing", device, failed("B/A.a=fail", ofMethods("A/A.a=pass")), "B/A.a=flaky"},
	})
}

func TestAFailureThatNoLongerHasAName(t *testing.T) {
	const setUp = "A.initializationError=fail"
	wantTests(t, []scenario{
		{"its class passes", jvm, failed(setUp, ofClass("A", "A.a=pass A.b=pass")), "A.a=flaky A.b=pass"},
		{"its class fails to set up again", jvm, failed(setUp, ofClass("A", setUp)), setUp},
		{"its class has a failing test", jvm, failed(setUp, ofClass("A", "A.a=fail")), "A.a=fail"},
		{"its class is all skipped", native, failed(setUp, ofClass("A", "A.a=skip")), setUp},
		{"only a method was asked for", jvm, failed(setUp, ofMethods("A.a=pass")), setUp},
		{"another class was asked for", jvm, failed(setUp, ofClass("B", "A.a=pass")), setUp},
		{"its class is not found", jvm, failed(setUp, ofClass("A", "B.b=pass")), setUp},
		{"its tests are nested", jvm, failed(setUp, ofClass("A", "A$In.a=pass")), "A$In.a=flaky"},
		{"its outer class is asked for", jvm, failed("A$In.x1=fail", ofClass("A", "A$In.x2=pass")), "A$In.x2=flaky"},
		{
			"a pass lost its name too", jvm, failed("A.x1=pass B.b=fail", ofLeg("A.x2=pass B.b=pass")),
			"B.b=flaky A.x2=pass",
		},
		{"the leg passes", jvm, failed(setUp, ofLeg("A.a=pass")), "A.a=flaky"},
		{"the leg passes, and its class has no tests", jvm, failed(setUp, ofLeg("B.b=pass")), "B.b=flaky"},
		{"the leg skips its class", jvm, failed(setUp, ofLeg("A.a=skip B.b=pass")), setUp + " B.b=pass"},
		{"the leg runs nothing", jvm, failed(setUp, ofLeg("")), setUp},
	})
}

func TestARetryOfTheFirstFormatRanWholeOnlyTheClassesThatDidNotSetUp(t *testing.T) {
	again := ofMethods("A.a=pass B.a=pass")
	again.OfFailedSetUps = true
	verdict := judged(jvm, failed("A.classMethod=fail B.a=fail B.b=fail", again))
	Equal(t, "tests", spell(verdict.Cases), "B.a=flaky B.b=fail A.a=flaky")
}

func TestWhereANamelessFailureIsShown(t *testing.T) {
	const setUp = "A$In.initializationError=fail"
	after := func(tests string) judge.Attempt { return failed(setUp, ofLeg(tests)) }
	wantTests(t, []scenario{
		{"in its class", jvm, after("A.a=pass A$In.b=skip A$In.c=pass"), "A.a=pass A$In.b=skip A$In.c=flaky"},
		{"or else around it", jvm, after("B.b=pass A.a=skip A.c=pass"), "B.b=pass A.a=skip A.c=flaky"},
		{"or else anywhere", jvm, after("B.a=skip B.b=pass"), "B.a=skip B.b=flaky"},
		{"on one test only", jvm, after("A$In.a=flaky A$In.b=pass"), "A$In.a=flaky A$In.b=pass"},
	})
}

func TestAFlakyTestHasTheFailureThatMadeItSo(t *testing.T) {
	for name, s := range map[string]struct {
		attempt judge.Attempt
		want    string
	}{
		"its first":        {failed("A.a=fail", ofMethods("A.a=pass")), "A.a went wrong"},
		"the build's":      {passed("A.a=fail A.a=pass"), "A.a went wrong"},
		"its retry's":      {failed("A.a=pass A.b=fail", ofLeg("A.a=fail A.b=pass")), "A.a went wrong"},
		"its set-up's":     {failed("A.classMethod=fail", ofLeg("A.a=pass")), "A.classMethod went wrong"},
		"its own, if both": {failed("A.a=fail A.classMethod=fail", ofLeg("A.a=pass")), "A.a went wrong"},
	} {
		t.Run(name, func(t *testing.T) {
			Equal(t, "message", judged(jvm, s.attempt).Cases[0].Failure.Message, s.want)
		})
	}
}

func TestAFlakyTestKeepsTheFailureThatTheBuildRetried(t *testing.T) {
	made := failed("A.a=flaky A.b=fail", ofLeg("A.a=fail A.b=pass"))
	Equal(t, "it is the first", judged(jvm, made).Cases[0].Failure == made.Cases[0].Failure, true)
}

func TestAnExcuseNeverCoversWhatTheFailurePrevented(t *testing.T) {
	const first = "A.a=fail A.b=skip"
	wantTests(t, []scenario{
		{"the skip never ran", jvm, failed(first, ofMethods("A.a=pass")), first},
		{"the skip then passes", jvm, failed(first, ofMethods("A.a=pass A.b=pass")), "A.a=flaky A.b=pass"},
		{"the skip then fails", jvm, failed(first, ofMethods("A.a=pass A.b=fail")), "A.a=flaky A.b=fail"},
		{"it is skipped anyway", jvm, failed(first, ofMethods("A.a=pass A.b=skip")), "A.a=flaky A.b=skip"},
		{"a quarantine", jvm, failed("A.known=fail A.b=skip A.c=pass"), "A.known=fail A.b=skip A.c=pass"},
		{"a quarantine, and a nested skip", jvm, failed("A.known=fail A$In.b=skip"), "A.known=fail A$In.b=skip"},
		{"a skip in another class", jvm, failed("A.known=fail B.b=skip"), "A.known=quarantined B.b=skip"},
		{"another class's under TestNG", testNG, failed("A.known=fail B.b=skip"), "A.known=fail B.b=skip"},
		{"Native tests depend on none", native, failed("A.known=fail A.b=skip"), "A.known=quarantined A.b=skip"},
		{"a quarantined set-up", jvm, failed("Known.classMethod=fail"), "Known.classMethod=fail"},
		{"a quarantined test that passes", jvm, failed("A.known=pass A.b=fail"), "A.known=pass A.b=fail"},
	})
}

func TestSkipsThatShareAName(t *testing.T) {
	after := func(tests string) judge.Attempt { return failed("A.known=fail A.b=skip A.b=skip", ofMethods(tests)) }
	wantTests(t, []scenario{
		{"only one runs", jvm, after("A.b=pass"), "A.known=fail A.b=skip A.b=skip"},
		{"both pass", jvm, after("A.b=pass A.b=pass"), "A.known=quarantined A.b=pass A.b=pass"},
		{"one stays skipped", jvm, after("A.b=pass A.b=skip"), "A.known=quarantined A.b=skip A.b=skip"},
		{"one fails", jvm, after("A.b=pass A.b=fail"), "A.known=quarantined A.b=fail A.b=fail"},
	})
}

func TestARefusedExcuseSaysWhy(t *testing.T) {
	got := judged(jvm, failed("A.known=fail A.b=skip B.c=fail")).Cases
	Contains(t, got[0].Failure.Message, "A.known went wrong", "skipped after it never ran")
	Equal(t, "a failure that had no excuse", got[2].Failure.Message, "B.c went wrong")
}

func TestAFailureThatStandsAccountsForTheSkipsBesideIt(t *testing.T) {
	wantTests(t, []scenario{
		{"in its class", jvm, failed("A.known=fail A.b=skip A.c=fail"), "A.known=quarantined A.b=skip A.c=fail"},
	})
}

func TestAnEarlierAttemptsFailureMakesAPassFlaky(t *testing.T) {
	for name, s := range map[string]struct {
		earlier, latest judge.Attempt
		want            string
	}{
		"it failed":                {failed("A.a=pass A.b=fail"), passed("A.a=pass A.b=pass"), "A.a=pass A.b=flaky"},
		"it was flaky":             {passed("A.a=fail A.a=pass"), passed("A.a=pass"), "A.a=flaky"},
		"a same-named test passed": {failed("A.a=fail A.a=pass"), passed("A.a=pass"), "A.a=flaky"},
		"its set-up failed":        {failed("B.classMethod=fail"), passed("A.a=pass B.b=pass"), "A.a=pass B.b=flaky"},
		"it fails again":           {failed("A.a=fail"), failed("A.a=fail"), "A.a=fail"},
		"it fails only now":        {passed("A.a=pass"), failed("A.a=fail"), "A.a=fail"},
		"a pass has a new name":    {passed("A.x1=pass"), passed("A.x2=pass"), "A.x2=pass"},
	} {
		t.Run(name, func(t *testing.T) {
			Equal(t, "tests", spell(judged(jvm, s.latest, s.earlier).Cases), s.want)
		})
	}
}

func TestWhenARetryIsWorthIt(t *testing.T) {
	for name, s := range map[string]struct {
		attempt judge.Attempt
		want    bool
	}{
		"a test failed":          {failed("A.a=fail"), true},
		"none failed":            {passed("A.a=pass"), false},
		"all have passed by now": {failed("A.a=fail", ofMethods("A.a=pass")), false},
		"one ended the run":      {failed("A.a=fail A.b=crash"), false},
		"the last retry broke":   {failed("A.a=fail", broken("Exit 1", "")), false},
	} {
		t.Run(name, func(t *testing.T) {
			Equal(t, "it may retry", judge.Settle(jvm, s.attempt, inQuarantine).MayRetry(), s.want)
		})
	}
}

func TestATaskThatBrokeDoesNotPassInTheShard(t *testing.T) {
	Equal(t, "it passes", judge.Settle(jvm, crashed("Exit 1", "A.a=pass"), inQuarantine).Passes(), false)
}

func TestATaskThatEndedEarlyIsBrokenAlsoWithAFailedTest(t *testing.T) {
	Equal(t, "why it broke", judge.Settle(jvm, crashed("Exit 1", "A.a=fail"), inQuarantine).Broke, "Exit 1")
}

func TestWhatARoundOfRetriesHasLeftOpen(t *testing.T) {
	made := failed("A.a=fail A.b=fail A.c=skip A.d=pass B.e=skip", ofMethods("A.a=fail"))
	standing := judge.Settle(jvm, made, inQuarantine)
	Equal(t, "in the round of that retry", spell(standing.Open(0)), "A.b=fail A.c=skip")
	Equal(t, "for the next round", spell(standing.Open(1)), "A.a=fail A.b=fail A.c=skip")
}

func TestSkipsAreWorthRunningOnlyIfNothingElseFails(t *testing.T) {
	for tests, want := range map[string]string{
		"A.known=fail A.b=skip A.c=pass B.d=skip": "A.b=skip",
		"A.known=fail A.b=skip B.c=fail":          "",
	} {
		Equal(t, tests, spell(judge.Settle(jvm, failed(tests), inQuarantine).Suspects()), want)
	}
}
