package result

// Plan is the split into shards, and what it is expected to cost.
type Plan struct {
	ID       string      `json:"id"`
	Shards   []PlanShard `json:"shards"`
	Estimate Cost        `json:"estimate"`
	OneJob   *Cost       `json:"one_job,omitempty" jsonschema:"The same legs in one job without a plan or merge job. Absent when no one runner can run them all."`
	Note     string      `json:"note,omitempty"`
	Selected []Selected  `json:"selected,omitempty"`
}

// PlanShard is one matrix job.
type PlanShard struct {
	ID         string   `json:"id"`
	Runner     string   `json:"runner"`
	Device     string   `json:"device,omitempty"`
	Tasks      []string `json:"tasks"`
	Compiles   []string `json:"compiles,omitempty" jsonschema:"Test tasks without tests, which run so that their modules are compiled."`
	EstimateMS int64    `json:"estimate_ms" jsonschema:"The whole job, with the runner's start-up."`
	GradleMS   int64    `json:"gradle_estimate_ms" jsonschema:"The part of the estimate that is spent in Gradle."`
	ActualMS   *int64   `json:"gradle_actual_ms,omitempty"`
}

// Cost is a finish time and a bill at GitHub's list prices.
type Cost struct {
	FinishMS      int64   `json:"finish_ms"`
	BilledMinutes int     `json:"billed_minutes"`
	Dollars       float64 `json:"dollars"`
}

// Selected says why some legs run.
type Selected struct {
	Reason string   `json:"reason"`
	Tasks  []string `json:"tasks"`
}

// Skip is a leg or module that was left out, with the reason.
type Skip struct {
	Module   string `json:"module"`
	Task     string `json:"task,omitempty"`
	Code     Code   `json:"code"`
	Reason   string `json:"reason"`
	Affected bool   `json:"affected,omitempty" jsonschema:"True when the change reaches it, and it needs another host, a device or another test type."`
}

// Changed is how a change led to the modules whose tests run.
type Changed struct {
	BaseRef    string   `json:"base_ref"`
	StagedOnly bool     `json:"staged_only"`
	Detected   []string `json:"detected_modules" jsonschema:"The modules that hold a changed file."`
	Dependent  []string `json:"dependent_modules" jsonschema:"The other modules whose tests run."`
	Selected   []string `json:"selected_modules"`
}
