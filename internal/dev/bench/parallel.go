package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

func (b bench) parallel() {
	fmt.Println("parallel beside bare Gradle on the same tasks, with a warm daemon and no build cache")
	shop := b.path("shop")
	for file := range strings.FieldsSeq(string(command{dir: "examples/shop", args: []string{"git", "ls-files"}}.run().stdout)) {
		text, err := os.ReadFile(filepath.Join("examples/shop", file))
		must(err)
		write(filepath.Join(shop, file), string(text))
	}
	commit(shop)
	b.besideGradle("examples/shop", shop, 7)
	b.besideGradle(fmt.Sprintf("%d Java modules", buildModules), b.layeredBuild("quick", java(), false), 3)
}

func (b bench) besideGradle(name, dir string, cleanRounds int) {
	b.kmpTest(dir, "plan", "--test-type", "jvm", "--shards", "1").run()
	plan, err := planfile.Read(filepath.Join(dir, workspace.StateDirName, planfile.Name))
	must(err)
	shard := plan.Shards[0]
	ours := b.kmpTest(dir, "parallel", "--gradle-args=--no-build-cache")
	bare := command{
		dir: dir,
		args: slices.Concat(
			[]string{"./gradlew", "--no-build-cache", "--continue", "--parallel"},
			shard.Tasks,
			sets.Keys(shard.Reports),
		),
	}
	uncached := ours
	uncached.args = append(slices.Clone(ours.args), "--no-cache")
	clean := func() {
		for _, module := range plan.Modules {
			if module.Dir != "build-logic" {
				must(os.RemoveAll(filepath.Join(dir, module.Dir, "build")))
			}
		}
	}
	medians(1, clean, bare, ours) // warms the daemon and the configuration cache
	fromClean := medians(cleanRounds, clean, bare, ours, uncached)
	// Each runs twice and the second counts, since switching XML reports on or off gives the first work to do.
	idle := medians(9, func() {}, bare, bare, ours, ours)
	fmt.Printf("  %s\n", name)
	for _, row := range []struct {
		what       string
		bare, ours measurement
	}{{"clean", fromClean[0], fromClean[1]}, {"clean, model not cached", fromClean[0], fromClean[2]}, {"nothing to do", idle[1], idle[3]}} {
		fmt.Printf(
			"    %-24s %.2fx (%.2f s against %.2f s)\n",
			row.what+":",
			row.ours.seconds/row.bare.seconds,
			row.ours.seconds,
			row.bare.seconds,
		)
	}
	b.sweep(dir, bare)
}
