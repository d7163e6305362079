package cli_test

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	reference "github.com/joshdk/go-junit"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestAPackFindsAnyChange(t *testing.T) {
	c := project(t).With("DEPLOY_TOKEN=tok-12345678")
	c.Write(junitFile, Suite(failing("adds", "got tok-12345678", 3)))
	pack := c.JSON("merge", "--evidence", "out/run.zip").Evidence
	members := clitest.Unzip(t, pack.File)
	Equal(t, "packed again", c.JSON("evidence", "verify", clitest.Zip(t, members)).OK().Evidence.Seal, pack.Seal)
	for name, content := range members {
		if strings.Contains(content, "tok-12345678") {
			t.Errorf("%s holds the secret", name)
		}
	}
	for says, change := range map[string]func(map[string]string){
		"was changed": func(m map[string]string) {
			m["reports/"+junitFile] = strings.Replace(m["reports/"+junitFile], "failure", "skipped", 2)
		},
		"was added":         func(m map[string]string) { m["more.txt"] = "" },
		"is missing":        func(m map[string]string) { delete(m, "badge.svg") },
		"manifest was":      func(m map[string]string) { m["manifest.json"] += "\n" },
		"leaves its folder": func(m map[string]string) { m["../../escaped"] = "" },
		`"/etc/x" is a`:     func(m map[string]string) { m["/etc/x"] = "" },
		`"a\\..\\b" is a`:   func(m map[string]string) { m[`a\..\b`] = "" },
	} {
		changed := maps.Clone(members)
		change(changed)
		for _, action := range []string{"verify", "view", "rerun"} {
			Contains(
				t,
				c.JSON("evidence", action, clitest.Zip(t, changed)).Want(3, result.EnvironmentError, result.EvidenceInvalid).Errors[0].Message,
				says,
			)
		}
	}
	c.JSON("evidence", "verify", pack.File, "--seal", strings.Repeat("0", 64)).
		Want(3, result.EnvironmentError, result.EvidenceInvalid)
	c.JSON("evidence", "verify", mainFile).Want(3, result.EnvironmentError, result.EvidenceInvalid)
}

func TestTheMergedJUnitAndTheBadge(t *testing.T) {
	c := project(t)
	c.Write(junitFile, Suite(Pass("demo.SumsTest", "a<b>[jvm]"), failing("fails", "no", 3)))
	c.Write("core/build/test-results/jsTest/TEST-cut.xml", "<testsuite>")
	c.JSON("merge", "--merged-junit", "all.xml", "--badge", "badge.svg").
		Want(3, result.Incomplete, result.ModuleFailed, result.ReportUnreadable)
	suites, err := reference.IngestFile(c.Path("all.xml"))
	Must(t, err)
	Equal(
		t,
		"suites",
		[]any{suites[1].Name, suites[1].Tests[0].Name, suites[1].Totals.Failed, suites[2].Totals.Error},
		[]any{"core:jvmTest", "a<b>", 1, 1},
	)
	Must(t, xml.Unmarshal([]byte(c.Read("badge.svg")), new(struct{})))
	Contains(t, c.Read("badge.svg"), ">50%<")

	c.Write(junitFile, Suite(Pass("a", "b")))
	c.Remove("core/build/test-results/jsTest")
	e := c.JSON("merge", "--html", mainFile+"/x", "--evidence", mainFile+"/y", "--events", mainFile+"/z", "--badge", "still.svg").
		OK()
	Equal(t, "with sinks that fail", []any{len(e.Warnings), c.Read("still.svg") != ""}, []any{3, true})
}

func TestEveryStreamEndsWithOneVerdict(t *testing.T) {
	c := project(t)
	for flags, want := range map[string]result.Status{"merge": result.OK, "merge --nonsense": result.ConfigError, "parallel": result.EnvironmentError} {
		c.Text(append(strings.Fields(flags), "--events", "events")...)
		lines := slices.Collect(strings.Lines(c.Read("events")))
		var last events.Event
		clitest.Decode(t, "events", lines[len(lines)-1], &last)
		Equal(t, flags, []any{last.Status, strings.Count(c.Read("events"), `"verdict"`)}, []any{want, 1})
	}
}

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

func TestWhatToTestNext(t *testing.T) {
	j := pullRequest(t)
	report := func(pkg string) string {
		return Kover(
			`<package name="` + pkg + `"><sourcefile name="Pricing.kt"><line nr="3" ci="1"/><line nr="4" mi="1"/><line nr="7" mi="1" mb="4"/><line nr="8" mi="1" mb="2"/>
			<line nr="12" ci="1" mb="1" cb="1"/><line nr="14" ci="1"/><line nr="15" ci="1"/></sourcefile></package>`,
		)
	}
	j.Write("core/src/commonMain/kotlin/demo/Pricing.kt", pricing)
	j.Write(coverageFile, report("demo"))
	j.Write("leaf/build.gradle.kts", "")
	j.Write("leaf/src/main/kotlin/leaf/Pricing.kt", strings.Replace(pricing, "demo", "leaf", 1))
	j.Write("leaf/build/reports/kover/report.xml", report("leaf"))
	j.Write(".kmp-test-runner/cache/model.json", `{"format": 1, "model": {"modules": [
		{"path": ":a", "depends_on": [":b"], "compilations": [{}]}, {"path": ":b", "depends_on": [":core"], "compilations": [{}]}, {"path": ":leaf", "depends_on": [":core"], "compilations": [{}]}]}}`)

	e := j.JSON("merge").OK()
	var found []string
	for _, method := range e.UncoveredMethods {
		found = append(found, fmt.Sprint(method.Module, " ", method.Method, " ", method.Line, method.EndLine))
	}
	for _, branch := range e.UncoveredBranches {
		found = append(
			found,
			fmt.Sprint(branch.Module, " ", branch.Method, " ", branch.Line, branch.Missed, branch.Total),
		)
	}
	for _, method := range e.Risk {
		found = append(found, fmt.Sprint(method.Module, " ", method.Method, " ", method.Score))
	}
	Equal(t, "methods, branches and risk", found, []string{
		"core Pricing.simple 4 4",
		"core Pricing.tangled 6 9",
		"leaf Pricing.simple 4 4",
		"leaf Pricing.tangled 6 9",
		"core Pricing.halfTested 12 1 2",
		"leaf Pricing.halfTested 12 1 2",
		"core Pricing.tangled 12",
		"leaf Pricing.tangled 4",
		"core Pricing.simple 3",
		"core Pricing.halfTested 2",
		"leaf Pricing.simple 1",
		"leaf Pricing.halfTested 0.67",
	})
	Contains(
		t,
		j.github.Comments[0].Body,
		"Riskiest changed methods",
		"`Pricing.tangled`",
		"complexity 4, 100% uncovered, 3 dependent modules",
	)

	for i := range 3 {
		j.Append("leaf/src/main/kotlin/leaf/Pricing.kt", fmt.Sprintln("//", i))
		j.Git("add", "leaf/src")
		j.Git("commit", "-qm", "Edit")
	}
	Equal(t, "with three commits", j.JSON("coverage").OK().Risk[1].Score, 12.0)
}

func TestEveryWrongMutationIsNamed(t *testing.T) {
	c := project(t)
	c.Write("gradlew", "")
	c.Write(
		"m.json",
		"\uFEFF"+`[{"file": "../x", "find": "a", "replace": "b"}, {"label": "twice", "file": "`+mainFile+`", "find": "val", "replace": "var"},
		{"file": "`+mainFile+`", "find": "absent", "replace": ""}, {"file": "`+mainFile+`", "find": "val", "replace": "var", "line": 3, "test": "jvmTest"},]`,
	)
	e := c.JSON("mutate", "--manifest", "m.json").Want(2, result.ConfigError, result.InvalidManifest)
	for i, says := range []string{"no file", "twice: \"val\" is on lines [2 3 4 5]", "is not in", "TASK::CLASS.METHOD"} {
		Contains(t, e.Errors[i].Message, says)
	}
}
