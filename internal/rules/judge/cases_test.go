package judge_test

import (
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/judge"
)

// The tables write a launch's tests as words, such as "A.a=pass A.b=fail". A suite goes in front, as in "All/A.a=pass".
// Besides the statuses there are crash, which is a fatal failure, and mute, which is one that gives no reason.
var statuses = map[string]junit.Status{
	"pass": junit.Passed, "skip": junit.Skipped, "flaky": junit.Flaky, "quarantined": junit.Quarantined,
	"fail": junit.Failed, "crash": junit.Failed, "mute": junit.Failed,
}

var statusWords = map[junit.Status]string{
	junit.Passed: "pass", junit.Skipped: "skip", junit.Flaky: "flaky", junit.Quarantined: "quarantined",
	junit.Failed: "fail",
}

func cases(words string) []junit.Case {
	var all []junit.Case
	for _, word := range strings.Fields(words) {
		name, ending, _ := strings.Cut(word, "=")
		status, known := statuses[ending]
		if !known {
			panic("no such ending: " + word)
		}
		c := junit.Case{Status: status, Fatal: ending == "crash", MayBeIgnored: ending == "mute"}
		if suite, rest, found := strings.Cut(name, "/"); found {
			c.Suite = suite
			name = rest
		}
		c.Class, c.Name, _ = strings.Cut(name, ".")
		if status == junit.Failed || status == junit.Flaky {
			c.Failure = &junit.Failure{Message: name + " went wrong"}
		}
		all = append(all, c)
	}
	return all
}

// spell is the reverse of cases.
func spell(all []junit.Case) string {
	var words []string
	for _, c := range all {
		ending := statusWords[c.Status]
		if c.Fatal {
			ending = "crash"
		}
		words = append(words, strings.TrimPrefix(c.Suite+"/", "/")+c.Class+"."+c.Name+"="+ending)
	}
	return strings.Join(words, " ")
}

func legOf(kind project.LegKind) planfile.Leg {
	return planfile.Leg{Leg: project.Leg{Task: ":lib:test", Kind: kind}}
}

var (
	jvm    = legOf("jvm")
	native = planfile.Leg{Leg: project.Leg{Task: ":lib:test", Kind: "native", KonanTarget: "macos_arm64"}}
	device = legOf("android_device")
	testNG = planfile.Leg{Leg: project.Leg{Task: ":lib:test", Kind: "jvm", TestNG: true}}
)

// inQuarantine holds every test whose name starts with "known", and all of the class Known.
func inQuarantine(test junit.TestID) bool {
	return strings.HasPrefix(test.Name, "known") || test.Class == "Known"
}

// retry is a later launch with what it reported.
type retry struct {
	shardfile.Retry
	tests string
}

func ofMethods(tests string) retry {
	hasFailure := junit.Count(cases(tests)).Failed > 0
	return retry{shardfile.Retry{Succeeded: !hasFailure}, tests}
}

func ofClass(class, tests string) retry {
	r := ofMethods(tests)
	r.Classes = []string{class}
	return r
}

func ofLeg(tests string) retry {
	r := ofMethods(tests)
	r.Whole = true
	return r
}

func succeeding(tests string) retry { return retry{shardfile.Retry{Succeeded: true}, tests} }

func broken(why, tests string) retry { return retry{shardfile.Retry{Broke: why}, tests} }

func attempt(ran shardfile.Leg, tests string, retries ...retry) judge.Attempt {
	made := judge.Attempt{Ran: ran, Cases: cases(tests)}
	for _, r := range retries {
		made.Ran.Retries = append(made.Ran.Retries, r.Retry)
		made.RetryCases = append(made.RetryCases, cases(r.tests))
	}
	return made
}

// passed is an attempt whose task succeeded.
func passed(tests string) judge.Attempt {
	return attempt(shardfile.Leg{Outcome: shardfile.Executed}, tests)
}

// failed is an attempt whose task ran all its tests, and failed for some.
func failed(tests string, retries ...retry) judge.Attempt {
	return attempt(shardfile.Leg{Outcome: shardfile.Failed, OnlyTestsFailed: true}, tests, retries...)
}

// ignoring is an attempt whose task succeeds whatever its tests do.
func ignoring(tests string, retries ...retry) judge.Attempt {
	return attempt(shardfile.Leg{Outcome: shardfile.Executed, IgnoreFailures: true}, tests, retries...)
}

// crashed is an attempt whose task failed for more than its tests.
func crashed(detail, tests string, retries ...retry) judge.Attempt {
	return attempt(shardfile.Leg{Outcome: shardfile.Failed, Detail: detail}, tests, retries...)
}

func ended(outcome shardfile.Outcome) judge.Attempt {
	return judge.Attempt{Ran: shardfile.Leg{Outcome: outcome}}
}

func parts(attempts ...judge.Attempt) []judge.Part {
	var all []judge.Part
	for _, a := range attempts {
		all = append(all, judge.Part{Shard: "linux-1", Latest: &a})
	}
	return all
}

func judged(leg planfile.Leg, latest judge.Attempt, earlier ...judge.Attempt) judge.Verdict {
	part := judge.Part{Latest: &latest, Earlier: earlier}
	return judge.Leg(leg, []judge.Part{part}, judge.Rules{Quarantined: inQuarantine})
}
