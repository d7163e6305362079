// Package options owns the one definition of every option. Each field yields a flag, an action
// input, a KMP_TEST_ variable and a config key, and action.yml and the reference are generated from it.
//
// Two tags are our own. sources narrows where else than a flag a value may come from: what names a
// program, a runner or a place on disk never comes from the repository's config, which a pull
// request can edit. action-default is the input's default in action.yml.
package options

import "github.com/kmp-test-action/kmp-test-action/internal/model/result"

// Options holds every group. A command parses only its own.
type Options struct {
	Command string
	Common
	Gradle
	Probe
	Selection
	Modules
	Measured
	Changes
	Android
	Execution
	Machine
	Screen
	Sharding
	Comparison
	PlanFile
	Shard
	Results
	Reports
	Gates
	CoverageReport
	DryRun
	Drawing
	Cleaning
	WithoutADB
	Benchmarks
	Stream
	Views
	Pack
	Mutations
	Updating
	Synonyms
	Config

	// SkipByType holds the modules whose legs of a test type are left out.
	SkipByType map[string][]string
	// NamesGates is set when a flag, an input or a variable sets a coverage gate, and not only a config.
	NamesGates bool
	// Settings lists what the environment and the configs set. Only info has it.
	Settings []Setting
	Warnings []result.Problem
}

// Common is for every command.
type Common struct {
	ProjectRoot string `default:"." placeholder:"DIR" sources:"input,env" help:"Folder of the Gradle build."`
	JSON        bool   `name:"json" sources:"input,env" help:"Print the envelope as one line of JSON, and nothing else, on standard output."`
	Verbosity   Word   `default:"summary" placeholder:"LEVEL" help:"How much is printed: none, summary or full."`
	Color       Word   `default:"auto" placeholder:"WHEN" sources:"input,env" help:"always, never, or auto for colour on a terminal without NO_COLOR."`
	Format      Word   `hidden:"" default:"text"`
	Name        string `placeholder:"NAME" sources:"input,env" help:"Tells this suite's comment, check run, artifacts and history from another's. Give every job of a suite the same."`
	Out         string `placeholder:"DIR" sources:"input,env" help:"Folder for the plan, the shard folder or the envelope. By default it is in .kmp-test-runner."`
	History     string `placeholder:"DIR" sources:"input,env" help:"Folder that keeps the default branch's figures, task times and green results. Left empty, the action keeps one in the Actions cache."`
	Redact      List   `placeholder:"NAME" help:"More environment variables whose values are masked in all that is stored or posted."`
	GitHubToken string `name:"github-token" placeholder:"TOKEN" sources:"input,env" action-default:"${{ github.token }}" help:"Token for the check run, the comment and fetching the base. The command line falls back to GITHUB_TOKEN."`
}

// Gradle is how Gradle is launched.
type Gradle struct {
	GradleCommand     Words  `placeholder:"COMMAND" sources:"input,env" help:"What starts Gradle, in place of the build's wrapper."`
	GradleArgs        Words  `placeholder:"ARGS" sources:"input,env" help:"More arguments for every Gradle launch, quoted as in a shell."`
	Timeout           int    `placeholder:"SECONDS" help:"Stop Gradle after this long, and keep the results so far. By default there is no limit."`
	MaxWorkers        int    `placeholder:"N" help:"Most tasks that Gradle runs at once. By default Gradle decides."`
	JavaHome          string `placeholder:"DIR" sources:"input,env" help:"JDK to run Gradle on. By default the current one, or if the wrapper's Gradle cannot run on that, the newest installed one that it can."`
	NoJDKAutoselect   bool   `name:"no-jdk-autoselect" sources:"input,env" help:"Never choose another JDK."`
	IgnoreJDKMismatch bool   `name:"ignore-jdk-mismatch" sources:"input,env" help:"Start Gradle also on a JDK that it does not support."`
}

// Probe is where the model comes from.
type Probe struct {
	NoCache bool `help:"Ask Gradle for the model, even if the cached one looks current."`
	// SkipProbe asks for what is done anyway.
	SkipProbe bool `hidden:""`
}

// Selection is which legs run.
type Selection struct {
	TestType       List    `placeholder:"TYPE" help:"Kinds of leg to run: jvm (or common, desktop), androidUnit, androidInstrumented, js, wasm, linux, windows, macos, ios, tvos, watchos or all."`
	ExcludeTask    List    `placeholder:"GLOB" help:"Test or coverage tasks to leave out, by path or name, such as *BrowserTest or :app:integrationTest."`
	ExtraTask      List    `placeholder:"TASK" sources:"input,env" help:"More Gradle tasks to run as legs, by name or path, such as verifyRoborazziDebug."`
	Scope          Word    `default:"all" placeholder:"SCOPE" help:"all, or changed for only the legs that the change since the base can affect."`
	IgnoreChanges  Paths   `placeholder:"GLOB" help:"Files that no test reads, in place of the built-in list of documentation files."`
	Reuse          bool    `help:"Do not run a leg whose inputs are those of an earlier green run. Needs a history."`
	CoverageTool   Word    `default:"auto" placeholder:"TOOL" help:"Whose reports to write: auto, kover, jacoco or none."`
	ExcludeModules List    `placeholder:"GLOB" help:"Modules whose tests and coverage are left out."`
	TestFilter     string  `placeholder:"PATTERN" sources:"input,env" help:"Run only these tests: a class, or Class#method, with or without the package, in which * is any text."`
	Test           string  `placeholder:"NAME" sources:"input,env" help:"Run exactly one test or class. A name that fits several is refused with the candidates."`
	Match          Pattern `placeholder:"REGEX" sources:"input,env" help:"Run only the tests whose package.Class.method this is found in, or if it has a slash, whose file's path."`
	Tags           List    `placeholder:"TAG" sources:"input,env" help:"Run only the tests that have any of these JUnit tags, categories or annotations."`
}

// Modules narrows a command to some modules.
type Modules struct {
	ModuleFilter List `placeholder:"GLOB" sources:"input,env" help:"Take only these modules, such as core:*."`
}

// Measured is whose coverage counts.
type Measured struct {
	CoverageModules List `placeholder:"GLOB" help:"Count only these modules' coverage."`
	ExcludeCoverage List `placeholder:"GLOB" help:"Modules whose tests run, and whose coverage does not count."`
}

// Changes is what changed takes for the change.
type Changes struct {
	StagedOnly bool `sources:"input,env" help:"Take only the files in git's index for the change."`
}

// Android is which Android legs run.
type Android struct {
	Variant    string `aliases:"android-variant" default:"auto" placeholder:"NAME" help:"Android build type or whole variant to test, all, or auto for the module's testBuildType."`
	Flavor     string `placeholder:"NAME" help:"Android product flavor to test. By default, the first."`
	APILevels  Levels `name:"api-levels" placeholder:"N" help:"Run the device tests on an emulator of each of these API levels."`
	DeviceTask List   `placeholder:"GLOB" help:"Device tasks to run in place of the connected ones, such as a managed device's."`
}

// Execution is how legs are run. Given to plan, it holds for every shard.
type Execution struct {
	Retries      int    `placeholder:"N" help:"Run failed tests again up to this many times. One that then passes is flaky."`
	Rerun        bool   `sources:"input,env" help:"Execute every leg, also one that is up to date, cached or reusable."`
	OnFailure    Word   `placeholder:"MODE" help:"continue, which is the default, or fail-fast to start no more of a shard's legs after a failure."`
	AutoRetry    bool   `help:"Retry failed Android device tests once."`
	ClearData    bool   `help:"Clear the app's data before a retry on a device. Implies --auto-retry."`
	StallTimeout int    `placeholder:"SECONDS" help:"End a leg in which no test starts or ends for this long, and a boot that takes this long. By default 600."`
	Device       string `placeholder:"SERIAL" sources:"input,env" help:"Run the device tests on this attached device, or with auto, on the only one."`
	SystemImage  string `placeholder:"TAG" help:"Tag of the emulator's system image, such as default or aosp_atd. By default google_apis."`
	Simulator    Paths  `placeholder:"NAME@VERSION" help:"Simulator for each Apple OS, such as iPhone 16@18.2. Either part may be left out. By default, the first device of the newest runtime."`
	Attach       Paths  `placeholder:"GLOB" sources:"input,env" help:"Files below the build's folder to keep with the results, such as image diffs."`
}

// Machine is what a run shares with others on its machine.
type Machine struct {
	DeviceCache string `placeholder:"DIR" sources:"input,env" help:"Folder that keeps emulator snapshots between runs. Left empty, the action keeps one in the Actions cache."`
	Isolated    bool   `help:"Use Gradle daemons of this run's own, and stop them afterwards. Always on in a workflow."`
	Force       bool   `sources:"input,env" help:"Run although another run holds this checkout. The two then write the same build folders."`
}

// Screen is what screenshot photographs.
type Screen struct {
	URL       string  `name:"url" placeholder:"URL" sources:"input,env" help:"Page to photograph in headless Chrome."`
	Serial    string  `name:"android" placeholder:"SERIAL" sources:"input,env" help:"Attached Android device to photograph, or auto for the only one."`
	IOS       string  `name:"ios" placeholder:"UDID" sources:"input,env" help:"Booted simulator to photograph, by UDID or name, or booted for the only one."`
	File      string  `default:"screenshot.png" placeholder:"FILE" sources:"input,env" help:"PNG file to write."`
	Tolerance Percent `default:"0.1" placeholder:"PERCENT" help:"Share of the pixels that may differ between two frames of a settled screen."`
	Attempts  int     `default:"10" placeholder:"N" help:"Most frames to take."`
}

// Sharding is how legs are split.
type Sharding struct {
	Shards    Shards `default:"auto" placeholder:"N" help:"auto for the cheapest plan that finishes close to the earliest or to a split by test time, or a number for the earliest finish with at most that many."`
	MaxShards int    `default:"8" placeholder:"N" help:"Most shards that auto may use."`
	Runner    List   `placeholder:"KIND=LABEL" sources:"input,env" help:"Runner label for linux, macos, macos-x64 or windows."`
}

// Comparison is what changes are measured against.
type Comparison struct {
	Base string `placeholder:"REF" sources:"input,env" help:"Branch or commit that changes are measured against. By default the pull request's base, or else the default branch."`
}

// PlanFile names a plan.
type PlanFile struct {
	Plan string `placeholder:"FILE" sources:"input,env" help:"The plan.json to follow. Left empty, the action downloads the plan job's."`
}

// Shard names a shard.
type Shard struct {
	ShardID string `name:"shard" placeholder:"ID" sources:"input,env" help:"Id of the shard to run, from the matrix."`
}

// Results names downloaded results.
type Results struct {
	ResultsDir string `name:"results" placeholder:"DIR" sources:"input,env" help:"Folder to search for shard folders, or for publish, envelopes. Left empty, the action downloads them."`
}

// Reports names reports on disk.
type Reports struct {
	JUnit    Paths `name:"junit" placeholder:"GLOB" sources:"input,env" help:"JUnit XML to merge. Without a plan, the default is Gradle's usual folders."`
	Coverage Paths `placeholder:"GLOB" sources:"input,env" help:"Kover or JaCoCo XML to merge. Without a plan, the default is Gradle's usual folders."`
}

// CoverageGates can be set for the whole project, and in the config for each module.
type CoverageGates struct {
	MinLineCoverage   Percent `json:"minLineCoverage" placeholder:"PERCENT" help:"Fail when fewer of the lines are covered."`
	MinBranchCoverage Percent `json:"minBranchCoverage" placeholder:"PERCENT" help:"Fail when fewer of the branches are known to be covered."`
	MinPatchCoverage  Percent `json:"minPatchCoverage" placeholder:"PERCENT" help:"Fail when fewer of the changed lines are covered."`
	MaxCoverageDrop   Percent `json:"maxCoverageDrop" placeholder:"POINTS" help:"Fail when line coverage falls by more against the default branch."`
	MinMissedLines    int     `json:"minMissedLines" placeholder:"N" help:"Fail when more lines than this are not covered. 0 is off."`
}

// Gates is what fails a run whose tests passed.
type Gates struct {
	CoverageGates
	FailOnFlaky bool `help:"Fail when a test passed only on a retry."`
}

// DryRun stops before any test.
type DryRun struct {
	PlanOnly bool `name:"dry-run" sources:"input,env" help:"Print what would be done, and do nothing."`
}

// CoverageReport is the Markdown report of missed lines.
type CoverageReport struct {
	OutputFile string `placeholder:"FILE" sources:"input,env" help:"Where to write the Markdown report of missed lines. Except for merge, the default is .kmp-test-runner/reports/coverage/latest.md."`
}

// Benchmarks is which benchmarks run.
type Benchmarks struct {
	BenchmarkConfig string `aliases:"config" placeholder:"NAME" help:"kotlinx-benchmark configuration to run. By default smoke, and for a module that lacks it, main."`
	Platform        List   `placeholder:"PLATFORM" help:"Whose benchmarks run: jvm, js, native, android, or all, which is the default and takes android only when a device is named."`
}

// Stream is the events of a run.
type Stream struct {
	Events string `placeholder:"FILE" sources:"input,env" help:"Write the run's events to this file as they happen, one line of JSON each."`
}

// Views is the files that show a result.
type Views struct {
	Evidence    string `placeholder:"FILE" sources:"input,env" help:"Where to write the evidence pack. By default it is beside the envelope, and a merge without a plan writes none."`
	HTML        string `name:"html" placeholder:"FILE" sources:"input,env" help:"Also write the pack's HTML report here."`
	Badge       string `placeholder:"FILE" sources:"input,env" help:"Also write the pack's SVG coverage badge here."`
	MergedJUnit string `name:"merged-junit" placeholder:"FILE" sources:"input,env" help:"Also write the pack's one JUnit file here."`
}

// Pack is what evidence does.
type Pack struct {
	PackAction Word   `arg:"" optional:"" name:"action" help:"verify, view or rerun."`
	PackFile   string `arg:"" optional:"" name:"file" help:"The pack. By default the last run's."`
	Seal       Word   `placeholder:"SHA256" sources:"input,env" help:"The seal that the pack must have, from the run's envelope or comment."`
}

// Mutations is what mutate tries.
type Mutations struct {
	Manifest     string `placeholder:"FILE" sources:"input,env" help:"JSON list of mutations. Without one, mutate proposes its own on the lines that changed since the base."`
	MaxMutations int    `default:"20" placeholder:"N" help:"Most mutations to propose."`
}

// Updating is kmp-test-runner's word for a dry run of update.
type Updating struct {
	Check bool `hidden:""`
}

// Drawing is how describe prints.
type Drawing struct {
	Mermaid bool `sources:"input,env" help:"Print the modules' dependencies as a Mermaid flowchart."`
}

// Cleaning is how much clean deletes.
type Cleaning struct {
	Everything bool `name:"all" sources:"input,env" help:"Also delete the cached model, emulator snapshots and coverage reports. A history is always kept."`
}

// WithoutADB leaves adb alone.
type WithoutADB struct {
	NoADB bool `name:"no-adb" sources:"input,env" help:"Do not start adb."`
}
