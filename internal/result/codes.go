package result

// Code names a kind of error, warning or skip. Codes are part of the contract: docs/errors.md lists each.
type Code string

// Errors.
const (
	ArtifactRefused                 Code = "artifact_refused"
	CoverageDataUnavailable         Code = "coverage_data_unavailable"
	CoverageThresholdExceeded       Code = "coverage_threshold_exceeded"
	FlakyTests                      Code = "flaky_tests"
	FormatUnsupported               Code = "format_unsupported"
	GitError                        Code = "git_error"
	GitHubError                     Code = "github_error"
	GradleFailed                    Code = "gradle_failed"
	GradleTimeout                   Code = "gradle_timeout"
	InvalidConfig                   Code = "invalid_config"
	InvalidFlagValue                Code = "invalid_flag_value"
	IOError                         Code = "io_error"
	LegNotRun                       Code = "leg_not_run"
	LimitExceeded                   Code = "limit_exceeded"
	LockHeld                        Code = "lock_held"
	ModuleCoverageThresholdExceeded Code = "module_coverage_threshold_exceeded"
	ModuleFailed                    Code = "module_failed"
	NoGradlew                       Code = "no_gradlew"
	NoTestModules                   Code = "no_test_modules"
	NoTestReports                   Code = "no_test_reports"
	PlanMismatch                    Code = "plan_mismatch"
	PlanMissing                     Code = "plan_missing"
	PlatformUnsupported             Code = "platform_unsupported"
	ProjectModelFailed              Code = "project_model_failed"
	ReportUnreadable                Code = "report_unreadable"
	RunCancelled                    Code = "cancelled"
	RunFailed                       Code = "run_failed"
	ShardMissing                    Code = "shard_missing"
	UnknownFlag                     Code = "unknown_flag"
)

// Warnings.
const (
	BaseUnavailable     Code = "base_unavailable"
	CoverageFileUnknown Code = "coverage_file_unknown"
	CoveragePartial     Code = "coverage_partial"
	ExcludeUnused       Code = "exclude_unused"
	GraphUnavailable    Code = "task_graph_unavailable"
	HistoryUnusable     Code = "history_unusable"
	InputUnused         Code = "input_unused"
	NoBaseline          Code = "no_baseline"
	NoCoverageData      Code = "no_coverage_data"
	PublishFailed       Code = "publish_failed"
	PublishDenied       Code = "publish_denied"
)

// Skips. TaskDisabled is a warning too.
const (
	AllowedSkip       Code = "allowed_skip"
	Blocked           Code = "blocked"
	Excluded          Code = "excluded"
	NoTestSources     Code = "no_test_sources"
	NotAffected       Code = "not_affected"
	OtherArchitecture Code = "other_architecture"
	OtherHost         Code = "other_host"
	OtherTestType     Code = "other_test_type"
	OtherVariant      Code = "other_variant"
	NeedsDevice       Code = "needs_device"
	TaskDisabled      Code = "task_disabled"
)
