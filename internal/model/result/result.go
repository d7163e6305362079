// Package result owns the one merged result that every view renders, and the verdict on it.
// Its JSON form is the envelope.
package result

// Result is what a command found out.
type Result struct {
	Tool          string         `json:"tool"`
	SchemaVersion int            `json:"schema_version"`
	Subcommand    string         `json:"subcommand"`
	Version       string         `json:"version"`
	ProjectRoot   string         `json:"project_root"`
	ExitCode      int            `json:"exit_code"`
	Status        Status         `json:"status"`
	DurationMS    int64          `json:"duration_ms"`
	DryRun        bool           `json:"dry_run,omitempty"`
	Tests         Tests          `json:"tests"`
	Tasks         Tasks          `json:"tasks"`
	Modules       []Module       `json:"modules"`
	Coverage      Coverage       `json:"coverage"`
	Flaky         []Flaky        `json:"flaky,omitempty"`
	Slowest       []SlowTest     `json:"slowest,omitempty"`
	Attachments   []Attachment   `json:"attachments,omitempty"`
	Screenshot    *Screenshot    `json:"screenshot,omitempty"`
	Plan          *Plan          `json:"plan,omitempty"`
	Changed       *Changed       `json:"changed,omitempty"`
	Benchmark     *Benchmark     `json:"benchmark,omitempty"`
	Mutation      *Mutation      `json:"mutation,omitempty"`
	Evidence      *Evidence      `json:"evidence,omitempty"`
	Skipped       []Skip         `json:"skipped"`
	Errors        []Problem      `json:"errors"`
	Warnings      []Problem      `json:"warnings"`
	Origin        *Origin        `json:"origin,omitempty"`
	Omitted       map[string]int `json:"omitted,omitempty" jsonschema:"How many entries of each list this view left out."`
	EnvelopePath  string         `json:"envelope_path,omitempty" jsonschema:"The file that holds this result with nothing left out."`
	Subject       Subject        `json:"-"`
	// Ledger is nil for a command that was to run no planned leg.
	Ledger *Ledger `json:"-"`
	Advice
	RunnerBlocks
	Inspection
}

// Tests counts test cases, once per target. Flaky tests are among the passed.
// Quarantined ones failed, and are not among the failed.
type Tests struct {
	Total           int `json:"total"`
	Passed          int `json:"passed"`
	Failed          int `json:"failed"`
	Skipped         int `json:"skipped"`
	Flaky           int `json:"flaky"`
	Quarantined     int `json:"quarantined,omitempty"`
	IndividualTotal int `json:"individual_total"`
}

// Add counts other's tests too.
func (t *Tests) Add(other Tests) {
	t.Total += other.Total
	t.Passed += other.Passed
	t.Failed += other.Failed
	t.Skipped += other.Skipped
	t.Flaky += other.Flaky
	t.Quarantined += other.Quarantined
	t.IndividualTotal = t.Total
}

// Tasks counts legs. Reused legs are among the passed; blocked and missing ones only in the total.
type Tasks struct {
	Total  int `json:"total"`
	Passed int `json:"passed"`
	Failed int `json:"failed"`
	Reused int `json:"reused"`
}

// Module is one Gradle project. Its name is its path without the first colon; the root project is ":".
type Module struct {
	Name           string    `json:"name"`
	Tests          int       `json:"tests"`
	Failures       []Failure `json:"test_failures,omitempty"`
	Type           string    `json:"type,omitempty"`
	CoveragePlugin string    `json:"coverage_plugin,omitempty"`
	TestBuildType  string    `json:"test_build_type,omitempty"`
	HasFlavor      bool      `json:"has_flavor,omitempty"`
	Flavors        []string  `json:"flavors,omitempty"`
	Legs           []Leg     `json:"legs,omitempty"`
}

// LegStatus says how a leg ended.
type LegStatus string

// The ways in which a leg can end.
const (
	LegPassed  LegStatus = "passed"
	LegFailed  LegStatus = "failed"
	LegReused  LegStatus = "reused"
	LegBlocked LegStatus = "blocked"
	LegMissing LegStatus = "missing"
	LegSkipped LegStatus = "skipped"
)

// Leg is one test task of a module, with its slices joined.
type Leg struct {
	Task       string    `json:"task"`
	Status     LegStatus `json:"status"`
	Outcome    string    `json:"outcome,omitempty" jsonschema:"What Gradle said of the task, such as executed, up_to_date or from_cache."`
	Tests      Tests     `json:"tests"`
	DurationMS *int64    `json:"duration_ms"`
}

// Failure is one test that failed at one place, on one or more targets.
type Failure struct {
	Test  string  `json:"test"`
	Type  *string `json:"type"`
	Cause string  `json:"cause"`
	Place
	ThrownAt    *Place   `json:"thrown_at,omitempty"`
	Tasks       []string `json:"tasks"`
	PassedOn    []string `json:"passed_on,omitempty"`
	New         *bool    `json:"new,omitempty" jsonschema:"False when the test also fails on the default branch. Absent without a baseline."`
	Quarantined string   `json:"quarantined,omitempty" jsonschema:"The reason why this failure does not fail the run."`
	Trace       string   `json:"trace,omitempty"`
}

// Flaky is a test that passed on a retry.
type Flaky struct {
	Module string   `json:"module"`
	Test   string   `json:"test"`
	Cause  string   `json:"cause"`
	Tasks  []string `json:"tasks"`
	Rate   *float64 `json:"flake_rate,omitempty" jsonschema:"The share of the history's runs in which it was flaky."`
}

// Attachment is a file in a shard's folder.
type Attachment struct {
	Kind  string `json:"kind" jsonschema:"screenshot, device_log, ui_hierarchy, thread_dump or attached."`
	Shard string `json:"shard"`
	File  string `json:"file" jsonschema:"The shard's folder and the file within it, as its artifact has them."`
}

// Evidence is a sealed pack.
type Evidence struct {
	File    string `json:"file"`
	Seal    string `json:"seal,omitempty" jsonschema:"The SHA-256 of its manifest, which evidence verify --seal compares."`
	Members int    `json:"members,omitempty"`
	Report  string `json:"report,omitempty" jsonschema:"The page that evidence view opened."`
}

// Screenshot is a frame that was saved once the screen had settled.
type Screenshot struct {
	File     string `json:"file"`
	Attempts int    `json:"attempts"`
}

// SlowTest is a test's time on its slowest target.
type SlowTest struct {
	Module     string `json:"module"`
	Test       string `json:"test"`
	Task       string `json:"task"`
	DurationMS int64  `json:"duration_ms"`
}

// Origin is the workflow run that made a result.
type Origin struct {
	Repository  string `json:"repository"`
	Job         string `json:"job,omitempty"`
	RunID       int64  `json:"run_id"`
	Attempt     int    `json:"attempt"`
	Commit      string `json:"commit" jsonschema:"The commit that was tested. On a pull request this is the test merge."`
	HeadSHA     string `json:"head_sha"`
	PullRequest int    `json:"pull_request,omitempty"`
}
