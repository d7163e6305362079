package run

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kmp-test-action/kmp-test-action/internal/gradle"
)

// applyTestFilter narrows each leg of a launch. Gradle gives a task only the options that follow its name.
func (r *runner) applyTestFilter(request *gradle.Request) {
	filter := r.Plan.TestFilter
	if filter == "" {
		return
	}
	request.Options = map[string][]string{}
	for _, task := range request.Tasks {
		if leg, isLeg := r.planned[task]; isLeg && leg.OnAndroidDevice() {
			request.Args = append(request.Args, runnerArgument+"tests_regex="+deviceFilter(filter))
		} else if isLeg && leg.Kind != "extra" {
			for _, pattern := range gradleFilters(filter) {
				request.Options[task] = append(request.Options[task], "--tests", pattern)
			}
		}
	}
}

func startsUpper(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}

// gradleFilters spells out what only the JVM assumes: that a package may be left out, and that a class stands for its tests.
func gradleFilters(filter string) []string {
	filter = strings.Replace(filter, "#", ".", 1)
	patterns := []string{filter}
	if startsUpper(filter) {
		patterns = append(patterns, "*."+filter)
	}
	if !strings.HasSuffix(filter, "*") {
		for _, pattern := range patterns {
			patterns = append(patterns, pattern+".*")
		}
	}
	return patterns
}

var notInAName = regexp.MustCompile(`[^\pL\pN_#*]`)

// deviceFilter is searched for in package.Class#method. It passes through the device's shell unquoted, so it has no bar, bracket or backslash.
// The runner's class argument would fail in each module that lacks the class.
func deviceFilter(filter string) string {
	pattern := strings.ReplaceAll(notInAName.ReplaceAllString(filter, "."), "*", ".*")
	if last := filter[strings.LastIndexAny(filter, ".*")+1:]; !strings.Contains(filter, "#") && startsUpper(last) {
		pattern += "#"
	}
	return pattern
}
