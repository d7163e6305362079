package options

import (
	"net/url"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

func (o *Options) validate() error {
	var found problems
	found.oneOf("--verbosity", string(o.Verbosity), "none", "summary", "full")
	found.oneOf("--color", string(o.Color), "auto", "always", "never")
	found.oneOf("--format", string(o.Format), "text", "json")
	found.globs("--module-filter", o.ModuleFilter)
	found.globs("--coverage-modules", o.CoverageModules)
	found.globs("--exclude-coverage", o.ExcludeCoverage)
	if o.Command == "plan" || RunsHere(o.Command) {
		o.validateSelection(&found)
	}
	if o.Command == "plan" && (o.MaxShards < 1 || o.MaxShards > MaxMatrixJobs) {
		found.add("--max-shards", "%d is not a number from 1 to %d.", o.MaxShards, MaxMatrixJobs)
	}
	for _, entry := range o.Runner {
		kind, label, _ := strings.Cut(entry, "=")
		if label == "" {
			found.add("--runner", "%q is not KIND=LABEL, such as macos=macos-15.", entry)
		} else {
			found.oneOf(
				"--runner",
				runnerKind(kind),
				string(project.Linux),
				string(project.MacOS),
				string(project.MacOSX64),
				string(project.Windows),
			)
		}
	}
	if o.Command == "run" && o.ShardID == "" {
		found.add("--shard", "it is missing. Pass a shard's id from the plan; in a workflow, that is matrix.id.")
	}
	for i, value := range []int{o.Timeout, o.MinMissedLines, o.Retries, o.StallTimeout, o.MaxWorkers} {
		if value < 0 {
			found.add(
				[]string{"--timeout", "--min-missed-lines", "--retries", "--stall-timeout", "--max-workers"}[i],
				"%d is negative.",
				value,
			)
		}
	}
	if len(o.APILevels) > 0 && o.Device != "" {
		found.add("--device", "it names an attached device, and --api-levels asks for emulators. Give one of them.")
	}
	if o.OnFailure != "" {
		found.oneOf("--on-failure", string(o.OnFailure), "continue", "fail-fast")
	}
	for i, platform := range o.Platform {
		o.Platform[i] = found.oneOf("--platform", platform, "all", "jvm", "js", "native", "android")
	}
	if o.Command == "evidence" {
		found.oneOf("evidence", string(o.PackAction), "verify", "view", "rerun")
	}
	if o.Command == "mutate" && o.MaxMutations < 1 {
		found.add("--max-mutations", "%d is less than 1.", o.MaxMutations)
	}
	if o.Command == "screenshot" {
		o.validateScreen(&found)
	}
	found.globs("--attach", o.Attach)
	if strings.HasPrefix(o.Base, "-") || strings.ContainsAny(o.Base, ": \n") {
		found.add("--base", "%q is not a branch or a commit.", o.Base)
	}
	found.globs("--junit", o.JUnit)
	found.globs("--coverage", o.Coverage)
	return found.join()
}

func (o *Options) validateSelection(found *problems) {
	found.oneOf("--scope", string(o.Scope), "all", "changed")
	found.oneOf("--coverage-tool", string(o.CoverageTool), "auto", "kover", "jacoco", "none")
	found.globs("--exclude-task", o.ExcludeTask)
	found.globs("--exclude-modules", o.ExcludeModules)
	if o.TestFilter = strings.TrimSpace(
		o.TestFilter,
	); strings.HasPrefix(o.TestFilter, "-") ||
		strings.ContainsAny(o.TestFilter, ",\n") {
		found.add(
			"--test-filter",
			"%q is not one pattern, such as CartTest or *CartTest#adds*. Write * for a comma in a name.",
			o.TestFilter,
		)
	}
	found.globs("--ignore-changes", o.IgnoreChanges)
	types := []string{
		"jvm",
		"common",
		"desktop",
		"androidUnit",
		"androidInstrumented",
		"js",
		"wasm",
		"linux",
		"windows",
		"macos",
		"ios",
		"tvos",
		"watchos",
		"all",
	}
	for i, typed := range o.TestType {
		switch known := found.oneOf("--test-type", typed, types...); known {
		case "common", "desktop":
			o.TestType[i] = "jvm"
		default:
			o.TestType[i] = known
		}
	}
	if o.Reuse && o.History == "" {
		found.add("--reuse", "earlier results are kept in a history. Name its folder with --history.")
	}
}

func (o *Options) validateScreen(found *problems) {
	if len(slices.DeleteFunc([]string{o.URL, o.Serial, o.IOS}, func(value string) bool { return value == "" })) != 1 {
		found.add("--url", "give exactly one of --url, --android and --ios.")
	}
	if address, err := url.Parse(
		o.URL,
	); o.URL != "" &&
		(err != nil || !slices.Contains([]string{"http", "https", "file"}, address.Scheme)) {
		found.add("--url", "%q does not start with http://, https:// or file://.", o.URL)
	}
	if o.Attempts < 2 {
		found.add("--attempts", "it takes two frames to see that nothing moves.")
	}
}

// oneOf returns the allowed word that value is, in any letter case.
func (p *problems) oneOf(flag, value string, allowed ...string) string {
	if i := slices.IndexFunc(allowed, func(word string) bool { return strings.EqualFold(word, value) }); i >= 0 {
		return allowed[i]
	}
	p.add(flag, "%q is not one of %s.%s", value, strings.Join(allowed, ", "), phrase.Suggest(value, allowed))
	return value
}

func (p *problems) globs(flag string, globs []string) {
	for _, glob := range globs {
		if !doublestar.ValidatePathPattern(glob) {
			p.add(flag, "%q is not a glob. Close its brackets and braces.", glob)
		}
	}
}

func runnerKind(typed string) string { return strings.TrimSuffix(strings.ToLower(typed), "-arm64") }

// Runners returns the runner labels by kind.
func (s Sharding) Runners() map[project.Host]string {
	labels := map[project.Host]string{}
	for _, entry := range s.Runner {
		kind, label, _ := strings.Cut(entry, "=")
		labels[project.Host(runnerKind(kind))] = label
	}
	return labels
}
