package judge_test

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/judge"
)

type legScenario struct {
	// leg defaults to a JVM one.
	leg   planfile.Leg
	parts []judge.Part
	rules judge.Rules
	code  result.Code
	// reason is a part of the verdict's, which must be empty if this is.
	reason string
}

func wantStatus(t *testing.T, status result.LegStatus, scenarios map[string]legScenario) {
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			if s.leg.Task == "" {
				s.leg = jvm
			}
			s.rules.Quarantined = inQuarantine
			verdict := judge.Leg(s.leg, s.parts, s.rules)
			Equal(t, "status", verdict.Status, status)
			Equal(t, "code", verdict.Code, s.code)
			Equal(t, "it has a reason", verdict.Reason != "", s.reason != "")
			Contains(t, verdict.Reason, s.reason)
		})
	}
}

// partWith adds to a part what only the merge knows.
func partWith(part judge.Part, latest judge.Attempt) []judge.Part {
	part.Latest = &latest
	return []judge.Part{part}
}

func benchmark(kind project.LegKind) planfile.Leg {
	leg := legOf(kind)
	leg.Scores = "build/reports/benchmarks"
	return leg
}

func compileOnly() planfile.Leg {
	leg := jvm
	leg.CompileOnly = true
	return leg
}

var (
	green         = passed("A.a=pass")
	unrunVerifier = []string{":lib:verify"}
)

func TestWhatProvesThatALegPassed(t *testing.T) {
	wantStatus(t, result.LegPassed, map[string]legScenario{
		"its tests passed":           {parts: parts(green)},
		"it was up to date":          {parts: parts(attempt(shardfile.Leg{Outcome: shardfile.UpToDate}, "A.a=pass"))},
		"it came from the cache":     {parts: parts(attempt(shardfile.Leg{Outcome: shardfile.FromCache}, "A.a=pass"))},
		"its failure is excused":     {parts: parts(failed("A.known=fail"))},
		"a filter left it a test":    {parts: parts(green), rules: judge.Rules{Filtered: true}},
		"it had tests after all":     {leg: compileOnly(), parts: parts(green)},
		"an extra task has no tests": {leg: legOf("extra"), parts: parts(passed(""))},
		"a benchmark wrote a score":  {leg: benchmark("benchmark"), parts: partWith(judge.Part{Scores: 1}, passed(""))},
		"one of its slices is empty": {
			parts: parts(ended(shardfile.NoSource), green), rules: judge.Rules{Sliced: true},
		},
		"the one slice that is judged is empty": {
			parts: parts(ended(shardfile.NoSource)), rules: judge.Rules{Sliced: true, OneShard: true},
		},
		"no failure held its finalizer back": {parts: partWith(judge.Part{UnrunFinalizers: unrunVerifier}, green)},
		"another error is about its finalizer": {
			parts: partWith(judge.Part{UnrunFinalizers: unrunVerifier, Explained: true}, failed("A.known=fail")),
		},
	})
}

func TestWhatFailsALeg(t *testing.T) {
	const heading = "Execution failed for task ':lib:test'."
	wantStatus(t, result.LegFailed, map[string]legScenario{
		"a test failed":                      {parts: parts(failed("A.a=pass A.b=fail"))},
		"the build ignores the failure":      {parts: parts(ignoring("A.a=fail"))},
		"a test failed in its second slice":  {parts: parts(green, failed("B.b=fail"))},
		"a test failed, and a slice is lost": {parts: append([]judge.Part{{}}, parts(failed("B.b=fail"))...)},
		"a test failed before a crash":       {parts: parts(crashed("Out of memory", "A.a=fail"))},
		"it crashed after its tests passed": {
			parts: parts(crashed("Out of memory", "A.a=pass")), reason: "Out of memory",
		},
		"its first slice crashed": {
			parts: parts(crashed("Out of memory", ""), green), reason: "Out of memory",
		},
		"it was only to compile": {leg: compileOnly(), parts: parts(crashed(heading, "")), reason: heading},
		"it may be skipped, but not fail": {
			parts: parts(crashed("No Docker", "")),
			rules: judge.Rules{AllowSkipped: []string{"*"}}, reason: "No Docker",
		},
		"Gradle saw a failure that no report has": {parts: parts(failed("A.a=pass")), reason: "without a message"},
		"its last retry broke": {
			parts: parts(failed("A.known=fail", broken("Out of memory", ""))), reason: "On a retry: Out of memory",
		},
	})
}

func TestGradlesReasonLosesOnlyItsHeading(t *testing.T) {
	for detail, want := range map[string]string{
		"Execution failed for task ':lib:test'.\nNo JDK": "No JDK",
		"Execution failed for task ':lib:test'.":         "Execution failed for task ':lib:test'.",
		"Timed out\nafter a minute":                      "Timed out\nafter a minute",
	} {
		Equal(t, "reason", judged(jvm, crashed(detail, "")).Reason, want)
	}
}

func TestWhatLeavesALegWithoutProof(t *testing.T) {
	const notRun = result.LegNotRun
	wrongHost := attempt(shardfile.Leg{Outcome: shardfile.WrongHost, Detail: "linux"}, "")
	wantStatus(t, result.LegMissing, map[string]legScenario{
		"it has no shard":               {code: notRun, reason: "no shard was planned"},
		"its shard does not mention it": {parts: []judge.Part{{}}, code: notRun, reason: "do not mention it"},
		"its shard is lost":             {parts: []judge.Part{{Explained: true}}},
		"its second slice is lost":      {parts: append(parts(green), judge.Part{Explained: true})},
		"a report cannot be read":       {parts: partWith(judge.Part{Unreadable: true}, green)},
		"it never started": {
			parts: parts(ended(shardfile.NotStarted)), code: notRun, reason: "without starting",
		},
		"an error says why it did not": {parts: partWith(judge.Part{Explained: true}, ended(shardfile.NotStarted))},
		"Gradle skipped it":            {parts: parts(ended(shardfile.Skipped)), code: notRun, reason: "onlyIf"},
		"it has no test classes": {
			parts: parts(ended(shardfile.NoSource)), code: notRun, reason: "no test classes",
		},
		"it reported no test": {parts: parts(passed("")), code: notRun, reason: "reported no test"},
		"it was on the wrong host": {
			leg: native, parts: parts(wrongHost), code: notRun,
			reason: "a macos runner, and shard linux-1 ran on linux",
		},
		"its excused failure held a finalizer back": {
			parts: partWith(judge.Part{UnrunFinalizers: unrunVerifier}, failed("A.known=fail")),
			code:  notRun, reason: "kept :lib:verify from running",
		},
		"Gradle skipped one slice": {
			parts: parts(green, ended(shardfile.Skipped)),
			rules: judge.Rules{Sliced: true}, code: notRun, reason: "onlyIf",
		},
		"all its slices are empty": {
			parts: parts(passed(""), passed("")), rules: judge.Rules{Sliced: true},
			code: notRun, reason: "reported no test",
		},
		"it reported no test in the one shard that is judged": {
			parts: parts(passed("")), rules: judge.Rules{OneShard: true}, code: notRun, reason: "reported no test",
		},
		"a filter does not explain the lack of classes": {
			parts: parts(ended(shardfile.NoSource)), rules: judge.Rules{Filtered: true},
			code: notRun, reason: "no test classes",
		},
		"only another leg may be skipped": {
			parts: parts(ended(shardfile.Skipped)), rules: judge.Rules{AllowSkipped: []string{":app:test"}},
			code: notRun, reason: "onlyIf",
		},
		"Gradle skipped an extra task": {
			leg: legOf("extra"), parts: parts(ended(shardfile.Skipped)), code: notRun, reason: "onlyIf",
		},
		"a benchmark wrote no score": {
			leg: benchmark("benchmark"), parts: parts(passed("")), code: notRun, reason: "no score",
		},
		"a chosen benchmark wrote no score": {
			leg: benchmark("android_device"), parts: parts(green), rules: judge.Rules{Filtered: true},
			code: notRun, reason: "no score",
		},
	})
}

func TestWhatBlocksALeg(t *testing.T) {
	blocked := attempt(shardfile.Leg{Outcome: shardfile.Blocked, Detail: ":lib:compileJava"}, "")
	wantStatus(t, result.LegBlocked, map[string]legScenario{
		"a task that it needs failed": {parts: parts(blocked), code: result.Blocked, reason: "by :lib:compileJava"},
		"it was only to compile": {
			leg: compileOnly(), parts: parts(blocked), code: result.Blocked, reason: "blocked",
		},
		"another leg failed first": {
			parts: parts(ended(shardfile.Stopped)), code: result.FailFast, reason: "fail-fast",
		},
	})
}

func TestWhatLetsALegGoWithoutTests(t *testing.T) {
	onlyHelpers := attempt(shardfile.Leg{Outcome: shardfile.Executed, NoTestsDeclared: true}, "")
	filtered := judge.Rules{Filtered: true}
	wantStatus(t, result.LegSkipped, map[string]legScenario{
		"it was only to compile": {leg: compileOnly(), parts: parts(ended(shardfile.NoSource))},
		"it is switched off": {
			parts: parts(ended(shardfile.Disabled)), code: result.TaskDisabled, reason: "enabled",
		},
		"it has only helpers": {parts: parts(onlyHelpers), code: result.NoTestSources, reason: "declare no test"},
		"a filter left it none": {
			parts: parts(passed("")), rules: filtered, code: result.FilteredOut, reason: "chosen",
		},
		"a filter left it no benchmark": {
			leg: benchmark("android_device"), parts: parts(passed("")), rules: filtered,
			code: result.FilteredOut, reason: "chosen",
		},
		"the user allows it": {
			parts: parts(ended(shardfile.Skipped)), rules: judge.Rules{AllowSkipped: []string{"lib:*"}},
			code: result.AllowedSkip, reason: "allowSkipped",
		},
	})
}

func TestAReusedLegHasItsEarlierCounts(t *testing.T) {
	leg := jvm
	leg.Reused = &result.Tests{Total: 3, Passed: 3}
	Equal(t, "verdict", judge.Leg(leg, nil, judge.Rules{}), judge.Verdict{Status: result.LegReused, Tests: *leg.Reused})
}

func TestALegHasTheTestsOfAllItsSlices(t *testing.T) {
	slices := parts(passed("A.a=pass A.b=skip"), failed("B.known=fail B.b=fail", ofMethods("B.b=pass")))
	verdict := judge.Leg(jvm, slices, judge.Rules{Quarantined: inQuarantine, Sliced: true})
	Equal(t, "cases", spell(verdict.Cases), "A.a=pass A.b=skip B.known=quarantined B.b=flaky")
	want := result.Tests{Total: 4, IndividualTotal: 4, Passed: 2, Skipped: 1, Flaky: 1, Quarantined: 1}
	Equal(t, "counts", verdict.Tests, want)
}

func TestReportsWithoutAPlan(t *testing.T) {
	for name, s := range map[string]struct {
		tests      string
		unreadable bool
		want       result.LegStatus
	}{
		"all passed":                         {"A.a=pass", false, result.LegPassed},
		"one failed":                         {"A.a=pass A.b=fail", false, result.LegFailed},
		"one failed, and one is unreadable":  {"A.b=fail", true, result.LegFailed},
		"one is unreadable":                  {"A.a=pass", true, result.LegMissing},
		"there is no test":                   {"", false, result.LegSkipped},
		"the failure is in quarantine":       {"A.known=fail", false, result.LegPassed},
		"a quarantined test ended the run":   {"A.known=crash", false, result.LegFailed},
		"a quarantined class did not set up": {"Known.initializationError=fail", false, result.LegFailed},
	} {
		t.Run(name, func(t *testing.T) {
			Equal(t, "status", judge.Loose("test", cases(s.tests), s.unreadable, inQuarantine).Status, s.want)
		})
	}
}

func TestAQuarantineHoldsWhatItsGlobsName(t *testing.T) {
	var quarantine judge.Quarantine
	syncs := junit.TestID{Class: "shop.CartTest$Remote", Name: "syncsTwice"}
	Equal(t, "an empty one holds it", quarantine.Holds(syncs), false)

	quarantine.Add("PayTest.*", "The bank is closed")
	quarantine.Add("CartTest.Remote#syncs*", "Races with the clock")
	Equal(t, "it holds the named test", quarantine.Holds(syncs), true)
	Equal(t, "it holds another", quarantine.Holds(junit.TestID{Class: "shop.RePayTest", Name: "a"}), false)
	Equal(t, "reason", quarantine.Reason("shop.CartTest.Remote.syncsTwice"), "Races with the clock")
}
