package options

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

// Selection is which legs run.
type Selection struct {
	TestType       List    `everyday:"" placeholder:"TYPE" help:"Kinds of leg to run: jvm (or common, desktop), androidUnit, androidInstrumented, js, wasm, linux, windows, macos, ios, tvos, watchos or all."`
	ExcludeTask    List    `placeholder:"GLOB" help:"Test or coverage tasks to leave out, by path or name, such as *BrowserTest or :app:integrationTest."`
	ExtraTask      List    `placeholder:"TASK" sources:"input,env" help:"More Gradle tasks to run as legs, by name or path, such as verifyRoborazziDebug."`
	Scope          Word    `default:"all" placeholder:"SCOPE" help:"all, or changed for only the legs that the change since the base can affect."`
	IgnoreChanges  Paths   `placeholder:"GLOB" help:"Files that no test reads, in place of the built-in list of documentation files."`
	Reuse          bool    `help:"Do not run a leg whose inputs are those of an earlier green run. Needs a history."`
	CoverageTool   Word    `default:"auto" placeholder:"TOOL" help:"Whose reports to write: auto, kover, jacoco or none."`
	ExcludeModules List    `placeholder:"GLOB" help:"Modules whose tests and coverage are left out."`
	TestFilter     string  `everyday:"" placeholder:"PATTERN" sources:"input,env" help:"Run only this class, or Class#method. The package is optional, and * is any text."`
	Test           string  `placeholder:"NAME" sources:"input,env" help:"Run exactly one test or class. A name that fits several is refused with the candidates."`
	Match          Pattern `placeholder:"REGEX" sources:"input,env" help:"Run only the tests whose package.Class.method matches. With a slash, it is matched against the file's path."`
	Tags           List    `placeholder:"TAG" sources:"input,env" help:"Run only the tests that have any of these JUnit tags, categories or annotations."`
}

// Check implements Checked.
func (o *Selection) Check(c *Checker) {
	c.OneOf("--scope", string(o.Scope), "all", "changed")
	c.OneOf("--coverage-tool", string(o.CoverageTool), "auto", "kover", "jacoco", "none")
	c.Globs("--exclude-task", o.ExcludeTask)
	c.Globs("--exclude-modules", o.ExcludeModules)
	c.Globs("--ignore-changes", o.IgnoreChanges)
	o.Test = strings.TrimSpace(o.Test)
	o.TestFilter = strings.TrimSpace(o.TestFilter)
	if strings.HasPrefix(o.TestFilter, "-") || strings.ContainsAny(o.TestFilter, ",\n") {
		const wrong = "%q is not one pattern, such as CartTest or *CartTest#adds*. Write * for a comma in a name."
		c.Add("--test-filter", wrong, o.TestFilter)
	}
	for i, typed := range o.TestType {
		o.TestType[i] = testType(c, typed)
	}
	if o.Reuse && c.Common.History == "" {
		c.Add("--reuse", "earlier results are kept in a history. Name its folder with --history.")
	}
}

func testType(c *Checker, typed string) string {
	types := slices.Insert(project.TestTypes(), 1, "common", "desktop")
	known := c.OneOf("--test-type", typed, append(types, "all")...)
	if known == "common" || known == "desktop" {
		return "jvm"
	}
	return known
}

// Modules narrows a command to some modules.
type Modules struct {
	Filter List `everyday:"" name:"module-filter" placeholder:"GLOB" sources:"input,env" help:"Take only these modules, such as core:*."`
}

// Check implements Checked.
func (o *Modules) Check(c *Checker) { c.Globs("--module-filter", o.Filter) }

// Android is which Android legs run.
type Android struct {
	Variant    string `aliases:"android-variant" default:"auto" placeholder:"NAME" help:"Android build type or whole variant to test, all, or auto for the module's testBuildType."`
	Flavor     string `placeholder:"NAME" help:"Android product flavor to test. By default, the first."`
	APILevels  Levels `everyday:"" name:"api-levels" placeholder:"N" help:"Run the device tests on an emulator of each of these API levels."`
	DeviceTask List   `placeholder:"GLOB" help:"Device tasks to run in place of the connected ones, such as a managed device's."`
}

// Benchmarks is which benchmarks run.
type Benchmarks struct {
	Config   string `name:"benchmark-config" aliases:"config" placeholder:"NAME" help:"kotlinx-benchmark configuration to run. By default smoke, and for a module that lacks it, main."`
	Platform List   `placeholder:"PLATFORM" help:"Whose benchmarks run: jvm, js, native, android or all. The default is all, which takes android only when a device is named."`
}

// Check implements Checked.
func (o *Benchmarks) Check(c *Checker) {
	for i, platform := range o.Platform {
		o.Platform[i] = c.OneOf("--platform", platform, "all", "jvm", "js", "native", "android")
	}
}
