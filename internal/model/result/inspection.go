package result

// Inspection holds the blocks of the commands that run no test.
type Inspection struct {
	Describe *Description `json:"describe,omitempty"`
	Checks   []Check      `json:"checks,omitempty"`
	Info     *Info        `json:"info,omitempty"`
	Clean    *Cleaned     `json:"clean,omitempty"`
	Update   *Update      `json:"update,omitempty"`
	// Written lists the files that init made.
	Written []string `json:"written,omitempty"`
}

// Description is the build as Gradle sees it.
type Description struct {
	Gradle       string            `json:"gradle"`
	Java         string            `json:"java"`
	CoverageTool string            `json:"coverage_tool"`
	Modules      []DescribedModule `json:"modules"`
	Mermaid      string            `json:"mermaid,omitempty"`
}

// DescribedModule is one Gradle project.
type DescribedModule struct {
	Name           string              `json:"name"`
	Path           string              `json:"path" jsonschema:"Its folder, relative to the repository root."`
	Type           string              `json:"type"`
	DependsOn      []string            `json:"depends_on"`
	TestTasks      map[string][]string `json:"test_tasks" jsonschema:"The names of its test tasks, by test type."`
	CoverageTask   string              `json:"coverage_task,omitempty"`
	CoveragePlugin string              `json:"coverage_plugin,omitempty"`
	TestBuildType  string              `json:"test_build_type,omitempty"`
	Flavors        []string            `json:"flavors,omitempty"`
}

// The outcomes of a check.
const (
	CheckOK   = "OK"
	CheckWarn = "WARN"
	CheckFail = "FAIL"
)

// Check is one finding of doctor. Unless it is OK, its message says what to do.
type Check struct {
	Name    string `json:"name"`
	Status  string `json:"status" jsonschema:"OK, WARN or FAIL."`
	Value   string `json:"value"`
	Message string `json:"message"`
}

// Info is what was found on this machine. What was not found is null.
type Info struct {
	Platform     string    `json:"platform"`
	Gradlew      Presence  `json:"gradlew"`
	JDK          *JDK      `json:"jdk"`
	JDKCatalogue []JDK     `json:"jdk_catalogue"`
	AndroidSDK   *Tool     `json:"android_sdk"`
	ADB          *Tool     `json:"adb"`
	Chrome       *Tool     `json:"chrome"`
	Config       Presence  `json:"config"`
	UserConfig   Presence  `json:"user_config"`
	Settings     []Setting `json:"settings"`
}

// Presence says whether a file is there.
type Presence struct {
	Present bool   `json:"present"`
	Path    string `json:"path"`
}

// JDK is an installed JDK.
type JDK struct {
	Major   int    `json:"major"`
	Version string `json:"version"`
	Vendor  string `json:"vendor"`
	Home    string `json:"java_home"`
}

// Tool is an installed program or SDK.
type Tool struct {
	Path    string `json:"path"`
	Version string `json:"version,omitempty"`
}

// Setting is an option's value, and where it was set.
type Setting struct {
	Flag   string `json:"flag"`
	Value  string `json:"value"`
	Source string `json:"source"`
}

// Cleaned is what clean found and deleted.
type Cleaned struct {
	All            bool     `json:"all"`
	DryRun         bool     `json:"dry_run"`
	Targets        []string `json:"targets"`
	Removed        []string `json:"removed"`
	Failed         []string `json:"failed"`
	BytesFreed     int64    `json:"bytes_freed"`
	BytesInTargets int64    `json:"bytes_in_targets"`
}

// Update is what update found and did.
type Update struct {
	Current string `json:"current_version"`
	Latest  string `json:"latest_version"`
	Action  string `json:"action" jsonschema:"installed, available or none."`
}
