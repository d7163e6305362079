//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const (
	money    = "core/money/src/commonMain/kotlin/shop/money/Money.kt"
	cartTest = "feature/cart/src/commonTest/kotlin/shop/cart/CartTest.kt"
	rootXML  = "build/reports/kover/report.xml"
)

func TestShop(t *testing.T) {
	b := shop(t)
	one := b.JSON("parallel").OK()
	Equal(t, "counts", counts(one), b.gradlesCounts())
	b.mustGradle(":koverXmlReport")
	Equal(t, "lines", one.Coverage.Lines(), b.gradlesLines(rootXML))
	Contains(t, b.Text("parallel").Stdout, "Tests:    14: 13 passed, 1 skipped", "Coverage: 87.8% of 41 lines")
	Contains(t, b.lastLog(), "Reusing configuration cache")
	Equal(t, "git status", b.Git("status", "--porcelain"), "")
	b.JSON("parallel", "--test-type", "ios").Want(3, result.EnvironmentError, result.PlatformUnsupported)

	t.Run("three shards match the root report", func(t *testing.T) {
		b.T = t
		s := b.shard(
			"--test-type",
			"jvm",
			"--shards",
			"3",
			"--history",
			slowHistory(t, ":core:money:jvmTest", ":feature:cart:jvmTest", ":server:test"),
		)
		e := s.merge().OK()
		Equal(t, "shards", len(s.runs), 3)
		Equal(t, "tests", e.Tests, one.Tests)
		for i, module := range one.Coverage.Modules {
			Equal(t, "lines of "+module.Module, e.Coverage.Modules[i].Lines(), module.Lines())
		}
		for _, shard := range s.plan.Plan.Shards {
			Equal(t, "launches of "+shard.ID, launches(s.log(shard.ID)), 1)
			for _, task := range s.plan.Planned() {
				Equal(
					t,
					shard.ID+" ran "+task,
					strings.Contains(s.log(shard.ID), "> Task "+task),
					slices.Contains(shard.Tasks, task),
				)
			}
			Equal(
				t,
				shard.ID+" compiled the server",
				strings.Contains(s.log(shard.ID), ":server:compileKotlin"),
				slices.Contains(shard.Tasks, ":server:test"),
			)
		}
	})

	t.Run("a failing test keeps its module's coverage", func(t *testing.T) {
		b.T = t
		b.Edit(cartTest, "assertEquals(2, cart.count())", "assertEquals(3, cart.count())")
		defer b.Git("checkout", ".")
		e := b.JSON("parallel").Want(1, result.TestsFailed, result.ModuleFailed)
		Equal(
			t,
			"coverage",
			[]any{e.Coverage.Lines(), e.Coverage.Partial, launches(b.lastLog())},
			[]any{one.Coverage.Lines(), false, 2},
		)
	})

	t.Run("a compile error is reported once", func(t *testing.T) {
		b.T = t
		b.Edit(money, "Money(cents * count)", "Money(cents * tax)")
		defer b.Git("checkout", ".")
		e := b.JSON("parallel", "--test-type", "jvm,js").Want(1, result.CompileFailed, result.ModuleFailed)
		Equal(
			t,
			"errors",
			[]int{len(e.Errors), len(e.Errors[0].CompileFailures), len(e.Errors[0].CompileFailures[0].Diagnostics)},
			[]int{1, 1, 1},
		)
		Equal(t, "place", place(e.Errors[0].CompileFailures[0].Diagnostics[0].Place), b.at(money, "tax"))
		Equal(t, "blocked legs and tests", []int{len(e.SkippedFor(result.Blocked)), e.Tests.Total}, []int{8, 0})
	})

	t.Run("namesakes in two modules stay apart", func(t *testing.T) {
		b.T = t
		b.Write("api/src/commonMain/kotlin/Wiring.kt", "package shop\n\nclass ApiWiring {\n    fun one() = 1\n}\n")
		b.Write("server/src/main/kotlin/Wiring.kt", "package shop\n\nclass ServerWiring {\n    fun two() = 2\n}\n")
		defer b.Git("clean", "-fdq")
		Equal(t, "lines", b.JSON("parallel").OK().Coverage.Lines().Missed, one.Coverage.Lines().Missed+4)
	})

	t.Run("coverage of legs that did not run is carried over", func(t *testing.T) {
		b.T = t
		b.Call = b.With("KMP_TEST_HISTORY=" + t.TempDir())
		b.JSON("parallel").OK()
		b.Git("checkout", "-q", "-b", "topic")
		b.Edit("server/src/test/kotlin/shop/server/OrderHandlerTest.kt", `"pot" to 1`, `"tea" to 0`)
		b.Edit("server/src/test/kotlin/shop/server/OrderHandlerTest.kt", "assertEquals(404", "assertEquals(400")
		b.clean()
		changed := b.JSON("parallel", "--scope", "changed").OK()
		Equal(t, "legs", changed.Planned(), []string{":server:test"})
		b.mustGradle(":koverXmlReport")
		Equal(
			t,
			"lines",
			[]any{changed.Coverage.Lines(), changed.Coverage.Partial},
			[]any{b.gradlesLines(rootXML), false},
		)
		Equal(
			t,
			"partial without a history",
			b.With("KMP_TEST_HISTORY=").JSON("parallel", "--scope", "changed").OK().Coverage.Partial,
			true,
		)
	})
}

func runners(e clitest.Envelope) map[string]string {
	byTask := map[string]string{}
	for _, shard := range e.Plan.Shards {
		for _, task := range shard.Tasks {
			byTask[task] = shard.Runner
		}
	}
	return byTask
}

func TestShopsPlan(t *testing.T) {
	b := shop(t)
	b.Append("build-logic/src/main/groovy/shop.multiplatform.gradle", `
tasks.matching { Task task -> task.name ==~ /ios.*Test/ }.configureEach { enabled = System.getProperty('os.name').startsWith('Mac') }
`)
	b.Edit("core/money/build.gradle.kts", "linuxX64()", "linuxX64()\n    mingwX64()\n    macosX64()")
	b.Commit()
	out := NewDir(t, nil)
	e := b.JSON("plan", "--out", out.Root, "--runner", "windows=big-windows").OK()
	for task, runner := range runners(e) {
		want := "ubuntu-latest"
		for name, label := range map[string]string{":iosSimulatorArm64Test": "macos-latest", ":macosX64Test": "macos-15-intel", ":mingwX64Test": "big-windows"} {
			if strings.HasSuffix(task, name) {
				want = label
			}
		}
		Equal(t, "runner of "+task, runner, want)
	}
	Equal(t, "legs", []int{len(e.Planned()), len(e.SkippedFor(result.OtherArchitecture))}, []int{16, 4})
	for _, task := range e.Planned() {
		Equal(
			t,
			task+" is an umbrella",
			strings.HasSuffix(task, ":allTests") || strings.HasSuffix(task, ":jsTest"),
			false,
		)
	}
	b.JSON("run", "--plan", out.Path("plan.json"), "--shard", "macos-1").Want(3, result.Incomplete, result.LegNotRun)
	Equal(
		t,
		"shards with --max-shards",
		len(b.JSON("plan", "--max-shards", "1", "--test-type", "jvm,js,linux").OK().Plan.Shards),
		1,
	)

	changed := func(file string) []string {
		defer b.Git("stash", "--include-untracked", "--quiet")
		b.Write(file, "package shop\n")
		return b.JSON("plan", "--scope", "changed").OK().Planned()
	}
	Equal(
		t,
		"for jvmMain",
		changed("feature/cart/src/jvmMain/kotlin/A.kt"),
		[]string{":feature:cart:jvmTest", ":feature:checkout:desktopTest", ":server:test"},
	)
	Equal(
		t,
		"for iosMain, seen from Linux",
		changed("core/catalog/src/iosMain/kotlin/A.kt"),
		[]string{":core:catalog:iosSimulatorArm64Test", ":feature:checkout:iosSimulatorArm64Test"},
	)
	Equal(t, "for a test", changed("core/money/src/jsTest/kotlin/A.kt"), []string{":core:money:jsNodeTest"})

	// The base has the older version, which is never downloaded.
	b.Edit("gradle/libs.versions.toml", "2.3.21", "2.3.20")
	b.Commit()
	b.Edit("gradle/libs.versions.toml", "2.3.20", "2.3.21")
	bumped := b.JSON("plan", "--scope", "changed").OK()
	Equal(t, "for a Kotlin bump", bumped.Planned(), e.Planned())
	Contains(t, bumped.Plan.Selected[0].Reason, "build logic uses it")
}
