package envelope

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// run is a multiplatform build as parallel sees it: every module leaves three legs out.
func run(modules, failures int) *result.Result {
	root := "/home/runner/work/storefront/storefront"
	r := New("parallel", "1.0.0", root)
	r.EnvelopePath, r.Coverage = root+"/.kmp-test-runner/envelope.json", result.Coverage{
		Tool:         "kover",
		CoveredLines: result.Ptr(64251),
		MissedLines:  result.Ptr(26750),
		TotalLines:   result.Ptr(91001),
		Percent:      result.Ptr(70.6),
		Branches: &result.Branches{
			Covered: 12345,
			Missed:  6789,
		},
		ReportFile: root + "/.kmp-test-runner/reports/coverage/latest.md",
	}
	r.Tests.Add(result.Tests{Total: 700 * modules, Passed: 700*modules - failures, Failed: failures})
	r.DurationMS, r.Tasks = 183_000, result.Tasks{Total: modules, Passed: modules}
	for i := range modules {
		name := fmt.Sprintf("feature:%s%d:impl", []string{"bookmarks", "search", "settings"}[i%3], i)
		r.Modules = append(r.Modules, result.Module{Name: name, Tests: 700})
		for _, task := range []string{"iosSimulatorArm64Test", "iosX64Test", "jsNodeTest"} {
			r.Skipped = append(
				r.Skipped,
				result.Skip{
					Module: name,
					Task:   ":" + name + ":" + task,
					Code:   result.OtherTestType,
					Reason: "needs --test-type ios",
				},
			)
		}
	}
	for i := range failures {
		module := &r.Modules[i%modules]
		place := result.Place{
			File: strings.ReplaceAll(
				module.Name,
				":",
				"/",
			) + "/src/commonTest/kotlin/com/example/storefront/AddressSerializerTest.kt",
			Line: 40 + i,
		}
		module.Failures = append(module.Failures, result.Failure{
			Test:     "com.example.storefront.AddressSerializerTest.load works when stale",
			Type:     result.Ptr("java.lang.AssertionError"),
			Place:    place,
			ThrownAt: &place,
			Cause: strings.Repeat(
				"expected:<order-00009> but was:<null> ",
				20,
			),
			Tasks:    []string{"jvmTest"},
			PassedOn: []string{"iosSimulatorArm64Test", "testDebugUnitTest"},
		})
		if i < modules {
			r.Errors = append(
				r.Errors,
				result.Problem{Code: result.ModuleFailed, Module: module.Name, Message: "7 tests failed on 2 targets"},
			)
		}
	}
	r.Evidence = &result.Evidence{
		File:    root + "/.kmp-test-runner/evidence.zip",
		Seal:    strings.Repeat("9f86d081884c7d65", 4),
		Members: 400,
	}
	r.Isolated, r.Parallel = &result.Isolated{
		Locked: true,
	}, &result.Parallel{
		TestType: "auto",
		Legs:     []result.TypeLegs{{TestType: "jvm", Execution: result.Execution{Fresh: modules}}},
	}
	r.Decide()
	return r
}

func TestAnEnvelopeStaysWithinItsTokens(t *testing.T) {
	cl100k := codec.NewCl100kBase()
	for _, tc := range []struct {
		modules, failures int
		verbosity         string
		most              int
	}{{36, 0, Summary, 900}, {70, 0, Summary, 2000}, {70, 0, None, 150}, {70, 456, Summary, 4000}} {
		tokens, err := cl100k.Count(string(Encode(run(tc.modules, tc.failures), tc.verbosity)))
		testkit.Must(t, err)
		if t.Logf("%+v: %d tokens", tc, tokens); tokens > tc.most {
			t.Fail()
		}
	}
}
