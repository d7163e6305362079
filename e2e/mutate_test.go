//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func verdicts(e clitest.Envelope) (all []string) {
	for _, mutant := range e.Mutation.Mutants {
		all = append(all, fmt.Sprint(mutant.Line, " ", mutant.Verdict))
	}
	return all
}

func TestMutateOnTheShop(t *testing.T) {
	b := shop(t)
	cache := NewDir(t, map[string]string{"manifest.json": `[
		{"label": "killed", "file": "` + money + `", "find": "cents + other", "replace": "cents - other", "test": ":core:money:jvmTest::shop.money.MoneyTest.addsCents"},
		{"label": "survives", "file": "` + money + `", "find": "0..100", "replace": "1..100", "test": ":core:money:jvmTest::shop.money.MoneyTest.addsCents"},
		{"label": "broken", "file": "` + money + `", "find": "cents * count", "replace": "cents *"}]`})
	b.Call = b.With("KMP_TEST_MANIFEST="+cache.Path("manifest.json"), "KMP_TEST_MODULE_FILTER=money")
	copies := build{clitest.Call{Dir: Dir{T: t, Root: os.Getenv("KMP_RIG")}}}
	mutated := func() bool {
		files := copies.glob("mutate/*/*/" + money)
		return slices.ContainsFunc(files, func(file string) bool {
			text, _ := os.ReadFile(copies.Path(file))
			return strings.Contains(string(text), "plus(other: Money): Money = Money(cents - other")
		})
	}

	cmd := exec.Command(binary(t, "kmp-test"), "mutate")
	cmd.Dir, cmd.Env = b.Root, append(clitest.Environ(), b.Env...)
	Must(t, cmd.Start())
	waitFor(t, mutated)
	Must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	Equal(t, "git status after a kill", b.Git("status", "--porcelain", "--ignored"), "")

	e := b.JSON("mutate").Want(1, result.TestsFailed, result.MutationSurvived)
	Equal(t, "verdicts", verdicts(e), []string{"4 killed", "11 survived", "8 did-not-compile"})
	Equal(t, "what is left", []any{b.Git("status", "--porcelain"), copies.glob("mutate/*/*")}, []any{"", []string(nil)})
}

func TestMutateProposesOnChangedCoveredLines(t *testing.T) {
	b := basic(t)
	b.Edit(sums, "return a + b;", "int zero = 0 * a; // a + b\n        return a + b + zero;")
	b.Edit(sums, "return -a;", "return 0 - a;")
	e := b.JSON("mutate", "--base", "HEAD").Want(1, result.TestsFailed, result.MutationSurvived)
	Equal(t, "verdicts", []any{verdicts(e), e.Mutation.Mutants[1].Find}, []any{[]string{"5 survived", "6 killed"}, "+"})

	b.Edit(sumsTest, "assertEquals(3,", "assertEquals(4,")
	Equal(
		t,
		"mutants of a red baseline",
		b.JSON("mutate", "--base", "HEAD").
			Want(2, result.ConfigError, result.BaselineFailed, result.ModuleFailed).
			Mutation,
		nil,
	)
}
