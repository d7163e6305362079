package result

// RunnerBlocks are the blocks that readers of kmp-test-runner's envelope look for.
type RunnerBlocks struct {
	Parallel     *Parallel     `json:"parallel,omitempty"`
	Android      *Android      `json:"android,omitempty"`
	Isolated     *Isolated     `json:"isolated,omitempty"`
	GradleConfig *GradleConfig `json:"gradle_config,omitempty"`
}

// Parallel sums up the legs by test type.
type Parallel struct {
	TestType   string     `json:"test_type"`
	Legs       []TypeLegs `json:"legs"`
	MaxWorkers int        `json:"max_workers"`
	TimeoutS   int        `json:"timeout_s"`
}

// TypeLegs is the legs of one test type.
type TypeLegs struct {
	TestType  string    `json:"test_type"`
	ExitCode  int       `json:"exit_code"`
	Execution Execution `json:"execution"`
}

// Execution counts legs by what Gradle did with them.
type Execution struct {
	Fresh           int `json:"fresh"`
	UpToDate        int `json:"up_to_date"`
	FromCache       int `json:"from_cache"`
	NoSource        int `json:"no_source"`
	SkippedByGradle int `json:"skipped_by_gradle"`
	Failed          int `json:"failed"`
	NoEvidence      int `json:"no_evidence"`
}

// Android is what the android command was asked for, and the modules that it planned.
type Android struct {
	DeviceSerial string   `json:"device_serial"`
	DeviceTask   string   `json:"device_task"`
	Flavor       string   `json:"flavor"`
	Modules      []string `json:"instrumented_modules"`
}

// Isolated says what a run did not share with others.
type Isolated struct {
	Enabled  bool    `json:"enabled"`
	CacheDir *string `json:"cache_dir"`
	Kept     bool    `json:"kept"`
	Locked   bool    `json:"locked"`
}

// GradleConfig is what the gradle.properties files say. What they do not set is null.
type GradleConfig struct {
	Parallel          *bool    `json:"parallel"`
	WorkersMax        *int     `json:"workers_max"`
	Caching           *bool    `json:"caching"`
	Daemon            *bool    `json:"daemon"`
	ConfigureOnDemand *bool    `json:"configureondemand"`
	JVMArgs           *string  `json:"jvmargs"`
	Sources           []string `json:"sources"`
}

// CoverageAccounts lists the modules by their coverage plugin, and by what became of their report.
type CoverageAccounts struct {
	Contributing int                         `json:"modules_contributing,omitempty"`
	WithKover    []string                    `json:"modules_with_kover_plugin,omitzero"`
	WithJaCoCo   []string                    `json:"modules_with_jacoco_plugin,omitzero"`
	Buckets      map[CoverageStatus][]string `json:"module_buckets,omitempty"`
}
