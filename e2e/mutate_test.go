//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/command/mutate"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestMutateOnTheShop(t *testing.T) {
	b := shop(t)
	const addsCents = ":core:money:jvmTest::shop.money.MoneyTest.addsCents"
	manifest, err := json.Marshal([]mutate.Mutation{
		{Label: "killed", File: money, Find: "cents + other", Replace: "cents - other", Test: addsCents},
		{Label: "survives", File: money, Find: "0..100", Replace: "1..100", Test: addsCents},
		{Label: "broken", File: money, Find: "cents * count", Replace: "cents *"},
	})
	Must(t, err)
	cache := NewDir(t, map[string]string{"manifest.json": string(manifest)})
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
	var verdicts []string
	for _, mutant := range e.Mutation.Mutants {
		verdicts = append(verdicts, fmt.Sprint(mutant.Line, " ", mutant.Verdict))
	}
	Equal(t, "verdicts", verdicts, []string{"4 killed", "11 survived", "8 did-not-compile"})
	Equal(t, "git status", b.Git("status", "--porcelain"), "")
	Equal(t, "copies that are left", copies.glob("mutate/*/*"), nil)
}
