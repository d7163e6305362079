// Package ci reads from a CI system's variables which branch it is building.
// On GitHub, the event says more, and package actions reads that.
package ci

import "strings"

// Build is a run of a CI system.
type Build struct {
	// Branch is a pull request's source, or else the branch that is built. It is "" for a tag, and when unknown.
	Branch string
	// DefaultBranch is "" where the system does not say.
	DefaultBranch string
	PullRequest   bool
}

// system holds the names of one CI system's variables. In each list, the first that is set counts.
type system struct {
	markers, branch, defaultBranch, pullRequest string
	// tag is for the systems that put a tag's name where the branch belongs.
	tag string
	// isDefault is set on a build of the default branch.
	isDefault string
}

func systems() []system {
	return []system{
		{
			markers: "GITLAB_CI", branch: "CI_COMMIT_BRANCH CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
			defaultBranch: "CI_DEFAULT_BRANCH", pullRequest: "CI_MERGE_REQUEST_IID CI_MERGE_REQUEST_ID",
		},
		{
			markers: "BUILDKITE", branch: "BUILDKITE_BRANCH", tag: "BUILDKITE_TAG",
			defaultBranch: "BUILDKITE_PIPELINE_DEFAULT_BRANCH", pullRequest: "BUILDKITE_PULL_REQUEST",
		},
		{markers: "CIRCLECI", branch: "CIRCLE_BRANCH", pullRequest: "CIRCLE_PULL_REQUEST CIRCLE_PR_NUMBER"},
		{
			markers: "TF_BUILD", branch: "SYSTEM_PULLREQUEST_SOURCEBRANCH BUILD_SOURCEBRANCH",
			pullRequest: "SYSTEM_PULLREQUEST_PULLREQUESTID",
		},
		{markers: "BITBUCKET_BUILD_NUMBER", branch: "BITBUCKET_BRANCH", pullRequest: "BITBUCKET_PR_ID"},
		{
			markers: "BITRISE_IO", branch: "BITRISE_GIT_BRANCH", tag: "BITRISE_GIT_TAG",
			pullRequest: "BITRISE_PULL_REQUEST",
		},
		{
			markers: "JENKINS_URL JENKINS_HOME", branch: "CHANGE_BRANCH BRANCH_NAME GIT_BRANCH", tag: "TAG_NAME",
			isDefault: "BRANCH_IS_PRIMARY", pullRequest: "CHANGE_ID ghprbPullId GERRIT_CHANGE_NUMBER",
		},
		// TeamCity keeps the branch in a parameter, not in a variable. CI stands for every other system.
		{markers: "TEAMCITY_VERSION CI"},
	}
}

// Markers lists the variables of which any one means that a CI system is running.
func Markers() []string {
	var markers []string
	for _, known := range systems() {
		markers = append(markers, strings.Fields(known.markers)...)
	}
	return markers
}

// Detect returns nil outside CI.
func Detect(env map[string]string) *Build {
	for _, known := range systems() {
		if isOn(env, known.markers) {
			return known.read(env)
		}
	}
	return nil
}

func (s system) read(env map[string]string) *Build {
	build := &Build{DefaultBranch: firstSet(env, s.defaultBranch), PullRequest: isOn(env, s.pullRequest)}
	if firstSet(env, s.tag) == "" {
		build.Branch = branchName(firstSet(env, s.branch))
	}
	if isOn(env, s.isDefault) {
		build.DefaultBranch = build.Branch
	}
	return build
}

// branchName returns "" for a ref that names no branch.
func branchName(ref string) string {
	for _, prefix := range []string{"refs/heads/", "refs/remotes/", "origin/"} {
		ref = strings.TrimPrefix(ref, prefix)
	}
	if ref == "HEAD" || strings.HasPrefix(ref, "refs/") {
		return ""
	}
	return ref
}

func firstSet(env map[string]string, names string) string {
	for name := range strings.FieldsSeq(names) {
		if env[name] != "" {
			return env[name]
		}
	}
	return ""
}

func isOn(env map[string]string, names string) bool {
	value := strings.ToLower(firstSet(env, names))
	return value != "" && value != "false" && value != "0"
}
