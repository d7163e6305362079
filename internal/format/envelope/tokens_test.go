package envelope

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tiktoken-go/tokenizer/codec"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const projectRoot = "/home/runner/work/storefront/storefront"

// largeRun is a multiplatform build as parallel sees it: every module leaves three legs out.
func largeRun(modules, failures int) *result.Result {
	r := New("parallel", "1.0.0", projectRoot)
	r.EnvelopePath = projectRoot + "/.kmp-test-runner/envelope.json"
	r.DurationMS = 183_000
	r.Tests.Add(result.Tests{Total: 700 * modules, Passed: 700*modules - failures, Failed: failures})
	r.Tasks = result.Tasks{Total: modules, Passed: modules}
	r.Coverage = result.Coverage{
		Tool:         "kover",
		CoveredLines: result.Ptr(64251),
		MissedLines:  result.Ptr(26750),
		TotalLines:   result.Ptr(91001),
		Percent:      result.Ptr(70.6),
		Branches:     &result.Branches{Covered: 12345, Missed: 6789},
		ReportFile:   projectRoot + "/.kmp-test-runner/reports/coverage/latest.md",
	}
	for i := range modules {
		addModule(r, fmt.Sprintf("feature:%s%d:impl", []string{"bookmarks", "search", "settings"}[i%3], i))
	}
	for i := range failures {
		addFailure(r, &r.Modules[i%modules], 40+i)
	}
	r.Evidence = &result.Evidence{
		File:    projectRoot + "/.kmp-test-runner/evidence.zip",
		Seal:    strings.Repeat("9f86d081884c7d65", 4),
		Members: 400,
	}
	r.Isolated = &result.Isolated{Locked: true}
	r.Parallel = &result.Parallel{
		TestType: "auto",
		Legs:     []result.TypeLegs{{TestType: "jvm", Execution: result.Execution{Fresh: modules}}},
	}
	r.Decide()
	return r
}

func addModule(r *result.Result, name string) {
	r.Modules = append(r.Modules, result.Module{Name: name, Tests: 700})
	for _, task := range []string{"iosSimulatorArm64Test", "iosX64Test", "jsNodeTest"} {
		r.Skipped = append(r.Skipped, result.Skip{
			Module: name, Task: ":" + name + ":" + task, Code: result.OtherTestType, Reason: "needs --test-type ios",
		})
	}
}

func addFailure(r *result.Result, module *result.Module, line int) {
	if len(module.Failures) == 0 {
		r.Fail(&result.Problem{Code: result.ModuleFailed, Module: module.Name, Message: "7 tests failed on 2 targets"})
	}
	const file = "/src/commonTest/kotlin/com/example/storefront/AddressSerializerTest.kt"
	place := result.Place{File: strings.ReplaceAll(module.Name, ":", "/") + file, Line: line}
	module.Failures = append(module.Failures, result.Failure{
		Test:     "com.example.storefront.AddressSerializerTest.load works when stale",
		Type:     result.Ptr("java.lang.AssertionError"),
		Place:    place,
		ThrownAt: &place,
		Cause:    strings.Repeat("expected:<order-00009> but was:<null> ", 20),
		Tasks:    []string{"jvmTest"},
		PassedOn: []string{"iosSimulatorArm64Test", "testDebugUnitTest"},
	})
}

func TestAnEnvelopeStaysWithinItsTokens(t *testing.T) {
	cl100k := codec.NewCl100kBase()
	for name, tc := range map[string]struct {
		modules, failures int
		verbosity         string
		most              int
	}{
		"a green run":            {modules: 36, verbosity: Summary, most: 900},
		"a large green run":      {modules: 70, verbosity: Summary, most: 2000},
		"a large run's counts":   {modules: 70, verbosity: None, most: 150},
		"a large run that fails": {modules: 70, failures: 456, verbosity: Summary, most: 4000},
	} {
		t.Run(name, func(t *testing.T) {
			tokens, err := cl100k.Count(string(Encode(largeRun(tc.modules, tc.failures), tc.verbosity)))
			Must(t, err)
			if tokens > tc.most {
				t.Errorf("it takes %d tokens, and may take %d", tokens, tc.most)
			}
		})
	}
}
