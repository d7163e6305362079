package cli_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

const pricing = `package demo

class Pricing {
    fun simple() = 1

    fun tangled(a: Int): Int {
        if (a > 1 && a < 9) return 1
        return if (a == 0) 2 else 3
    }

    fun halfTested(a: Int) =
        if (a > 0) 1 else 2

    fun tested() = listOf(1).map {
        it + 1
    }
}
`

const pricingLines = `<sourcefile name="Pricing.kt">
	<line nr="3" ci="1"/><line nr="4" mi="1"/>
	<line nr="7" mi="1" mb="4"/><line nr="8" mi="1" mb="2"/>
	<line nr="12" ci="1" mb="1" cb="1"/>
	<line nr="14" ci="1"/><line nr="15" ci="1"/>
</sourcefile>`

// In this cached model three modules depend on core, and none on leaf.
const pricingModel = `{"format": 1, "model": {"modules": [
	{"path": ":a", "depends_on": [":b"], "compilations": [{}]},
	{"path": ":b", "depends_on": [":core"], "compilations": [{}]},
	{"path": ":leaf", "depends_on": [":core"], "compilations": [{}]}]}}`

func TestWhatToTestNext(t *testing.T) {
	t.Parallel()
	const inLeaf = "leaf/src/main/kotlin/leaf/Pricing.kt"
	j := pullRequest(t)
	j.Write("core/src/commonMain/kotlin/demo/Pricing.kt", pricing)
	j.Write(coverageFile, Kover(`<package name="demo">`+pricingLines+"</package>"))
	j.Write("leaf/build.gradle.kts", "")
	j.Write(inLeaf, strings.Replace(pricing, "demo", "leaf", 1))
	j.Write("leaf/build/reports/kover/report.xml", Kover(`<package name="leaf">`+pricingLines+"</package>"))
	j.Write(".kmp-test-runner/cache/model.json", pricingModel)
	e := j.JSON("merge").OK()

	var methods []string
	for _, m := range e.UncoveredMethods {
		methods = append(methods, fmt.Sprintf("%s %s %d-%d", m.Module, m.Method, m.Line, m.EndLine))
	}
	Equal(t, "uncovered methods", methods, []string{
		"core Pricing.simple 4-4",
		"core Pricing.tangled 6-9",
		"leaf Pricing.simple 4-4",
		"leaf Pricing.tangled 6-9",
	})

	var branches []string
	for _, b := range e.UncoveredBranches {
		branches = append(branches, fmt.Sprintf("%s %s %d: %d of %d", b.Module, b.Method, b.Line, b.Missed, b.Total))
	}
	Equal(t, "uncovered branches", branches, []string{
		"core Pricing.halfTested 12: 1 of 2",
		"leaf Pricing.halfTested 12: 1 of 2",
	})

	var ranking []string
	for _, m := range e.Risk {
		ranking = append(ranking, fmt.Sprint(m.Module, " ", m.Method, " ", m.Score))
	}
	Equal(t, "risk", ranking, []string{
		"core Pricing.tangled 12",
		"leaf Pricing.tangled 4",
		"core Pricing.simple 3",
		"core Pricing.halfTested 2",
		"leaf Pricing.simple 1",
		"leaf Pricing.halfTested 0.67",
	})
	const reasons = "complexity 4, 100% uncovered, 3 dependent modules"
	Contains(t, j.github.Comments[0].Body, "Riskiest changed methods", "`Pricing.tangled`", reasons)

	for i := range 3 {
		j.Append(inLeaf, fmt.Sprintln("//", i))
		j.Git("add", "leaf/src")
		j.Git("commit", "-qm", "Edit")
	}
	Equal(t, "score of leaf's method after three commits", j.JSON("coverage").OK().Risk[1].Score, 12.0)
}
