package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/command/mutate"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const addsTest = ":calc:test::demo.CalcTest.adds"

// withManifest names a manifest of mutations of Calc.
func (c calculator) withManifest(mutations ...mutate.Mutation) clitest.Call {
	for i := range mutations {
		mutations[i].File = calcFile
	}
	text, err := json.Marshal(mutations)
	Must(c.T, err)
	dir := NewDir(c.T, map[string]string{"manifest.json": string(text)})
	return c.With("KMP_TEST_MANIFEST=" + dir.Path("manifest.json"))
}

func TestTheVerdictOnAMutationOfAManifest(t *testing.T) {
	t.Parallel()
	for name, s := range map[string]struct {
		mutation         mutate.Mutation
		verdict, detail  string
		errors, warnings []result.Code
	}{
		"a test fails": {
			mutation: mutate.Mutation{Find: "a + b", Replace: "a - b"},
			verdict:  result.Killed,
			detail:   "demo.CalcTest.adds",
		},
		"the named test fails": {
			mutation: mutate.Mutation{Find: "a + b", Replace: "a - b", Test: addsTest},
			verdict:  result.Killed,
			detail:   "demo.CalcTest.adds",
		},
		"no test fails": {
			mutation: mutate.Mutation{Find: "a * 2", Replace: "a * 3"},
			verdict:  result.Survived,
			detail:   "3 tests passed",
			errors:   []result.Code{result.MutationSurvived},
		},
		"only another test than the named one would fail": {
			mutation: mutate.Mutation{Find: "a + b", Replace: "a - b", Test: "calc:test::demo.CalcTest#doubles"},
			verdict:  result.Survived,
			detail:   "1 test passed",
			errors:   []result.Code{result.MutationSurvived},
		},
		"it does not compile": {
			mutation: mutate.Mutation{Find: "a * 2", Replace: "???"},
			verdict:  result.DidNotCompile,
			detail:   "illegal start of expression",
			warnings: []result.Code{result.MutationsUnproven},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCalculator(t)
			e := c.withManifest(s.mutation).JSON("mutate")
			Equal(t, "errors", clitest.Codes(e.Errors), s.errors)
			Equal(t, "warnings", clitest.Codes(e.Warnings), s.warnings)
			Equal(t, "verdict", e.Mutation.Mutants[0].Verdict, s.verdict)
			Equal(t, "detail", e.Mutation.Mutants[0].Detail, s.detail)
			Equal(t, "count", e.Mutation.Counts[s.verdict], 1)
		})
	}
}

func TestMutationsAreMadeInACopyThatIsThenRemoved(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.withManifest(mutate.Mutation{Find: "a + b", Replace: "a - b"}).JSON("mutate").OK()
	Equal(t, "git status", c.Git("status", "--porcelain"), "")
	Equal(t, "runs of Gradle", len(c.gradle.runs), 2)
	for _, run := range c.gradle.runs {
		if _, err := os.Stat(run.Dir); err == nil {
			t.Errorf("Gradle ran in %s, which is still there", run.Dir)
		}
	}
}

// changeEveryResult edits the three lines with an operator, of which tests cover two.
func (c calculator) changeEveryResult() {
	c.Write(calcFile, strings.ReplaceAll(calcSource, "return ", "return (int) "))
}

func mutants(e clitest.Envelope) []string {
	var all []string
	for _, mutant := range e.Mutation.Mutants {
		all = append(all, fmt.Sprintf("line %d, %s: %s", mutant.Line, mutant.Label, mutant.Verdict))
	}
	return all
}

func TestMutateProposesOnChangedCoveredLines(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.changeEveryResult()
	e := c.JSON("mutate", "--base", "HEAD").Want(1, result.TestsFailed, result.MutationSurvived)
	Equal(t, "mutants", mutants(e), []string{"line 5, + to -: killed", "line 9, * to /: survived"})
}

func TestProposalsPastTheLimitAreCounted(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.changeEveryResult()
	e := c.JSON("mutate", "--base", "HEAD", "--max-mutations", "1").OK()
	Equal(t, "mutants", mutants(e), []string{"line 5, + to -: killed"})
	Equal(t, "not run", e.Mutation.NotRun, 1)
	Equal(t, "warnings", clitest.Codes(e.Warnings), []result.Code{result.MutationsUnproven})
}

func TestWithoutChangedCodeNothingIsMutated(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.Write("README.md", "a + b")
	Equal(t, "mutants", mutants(c.JSON("mutate", "--base", "HEAD").OK()), nil)
	Equal(t, "runs of Gradle", len(c.gradle.runs), 0)
}

func TestProposalsNeedCoverage(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.changeEveryResult()
	e := c.JSON("mutate", "--base", "HEAD", "--coverage-tool", "none")
	e.Want(3, result.Incomplete, result.CoverageDataUnavailable)
}

func TestNoMutationIsTriedOnARedBaseline(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.breakAdd()
	e := c.JSON("mutate", "--base", "HEAD").Want(2, result.ConfigError, result.BaselineFailed, result.ModuleFailed)
	Equal(t, "mutation", e.Mutation, nil)
}

func TestANamedTestThatDoesNotRunFailsTheBaseline(t *testing.T) {
	t.Parallel()
	mutation := mutate.Mutation{Find: "a + b", Replace: "a - b", Test: ":calc:test::demo.CalcTest.absent"}
	e := newCalculator(t).withManifest(mutation).JSON("mutate")
	Equal(t, "the baseline failed", e.Has(result.BaselineFailed), true)
	Equal(t, "mutation", e.Mutation, nil)
}

func TestEveryWrongMutationIsNamed(t *testing.T) {
	t.Parallel()
	// It also has what an editor may leave: a byte order mark and a comma at the end.
	const manifest = "\uFEFF" + `[
		{"file": "../x", "find": "a", "replace": "b"},
		{"file": "FILE", "find": "val", "replace": "var", "label": "twice"},
		{"file": "FILE", "find": "absent", "replace": ""},
		{"file": "FILE", "find": "val", "replace": "var", "line": 3, "test": "jvmTest"},
	]`
	c := project(t)
	c.Write("gradlew", "")
	c.Write("m.json", strings.ReplaceAll(manifest, "FILE", mainFile))
	e := c.JSON("mutate", "--manifest", "m.json").Want(2, result.ConfigError, result.InvalidManifest)
	Contains(t, e.Errors[0].Message, "no file")
	Contains(t, e.Errors[1].Message, `twice: "val" is on lines [2 3 4 5]`)
	Contains(t, e.Errors[2].Message, "is not in")
	Contains(t, e.Errors[3].Message, "TASK::CLASS.METHOD")
}
