package run

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
)

const runnerArgument = "-Pandroid.testInstrumentationRunnerArguments."

// legRequest is one launch of some legs.
type legRequest struct {
	gradle.Request
	// ownLaunch is set for a narrowed device leg, since the test runner's arguments are the whole build's.
	ownLaunch bool
}

// requestsFor runs legs in as few launches as it can. Each is narrowed to its tests if it has any, or by a filter.
func requestsFor(shard *planfile.Shard, legs legs, testFilter string, testsOf func(*leg) []planfile.Test) []legRequest {
	var requests []legRequest
	together := gradle.Request{Options: map[string][]string{}}
	for _, l := range legs {
		filters := filtersFor(l.Leg, testsOf(l))
		if l.OnAndroidDevice() {
			if args := runnerArguments(shard.Slices[l.Task], filters, testFilter); len(args) > 0 {
				requests = append(requests, legRequest{gradle.Request{Tasks: []string{l.Task}, Args: args}, true})
				continue
			}
		}
		if testFilter != "" && l.IsTestTask() {
			filters = gradleFilters(testFilter)
		}
		together.Tasks = append(together.Tasks, l.Task)
		for _, filter := range filters {
			together.Options[l.Task] = append(together.Options[l.Task], "--tests", filter)
		}
	}
	if len(together.Tasks) > 0 {
		requests = append(requests, legRequest{Request: together})
	}
	return requests
}

func runnerArguments(slice *planfile.Slice, classes []string, testFilter string) []string {
	var args []string
	if slice != nil && slice.Count > 0 {
		args = append(args,
			fmt.Sprint(runnerArgument, "numShards=", slice.Count),
			fmt.Sprint(runnerArgument, "shardIndex=", slice.Index))
	}
	if len(classes) > 0 {
		args = append(args, runnerArgument+"class="+strings.Join(classes, ","))
	}
	if testFilter != "" {
		args = append(args, runnerArgument+"tests_regex="+deviceFilter(testFilter))
	}
	return args
}

// canName reports whether a leg's runner has a filter for a method.
func canName(leg planfile.Leg, method string) bool {
	return method != "" && !strings.ContainsAny(method, ".*") && (leg.OnJVM() || !strings.ContainsAny(method, ",#"))
}

// filtersFor spells tests as a leg's runner wants them. Where no filter could name a method, it names the class.
func filtersFor(leg planfile.Leg, tests []planfile.Test) []string {
	filters := sets.Set{}
	for _, test := range tests {
		class, method := test.Class, test.Method
		if !canName(leg, method) {
			method = ""
		}
		switch {
		case leg.OnAndroidDevice():
			filters[strings.TrimSuffix(class+"#"+method, "#")] = true
		case !leg.OnJVM():
			filters[strings.ReplaceAll(class, "$", ".")+"."+cmp.Or(method, "*")] = true
		case method == "":
			filters[class] = true
		default:
			filters[class+"."+method] = true
			filters[class+"."+method+"[*]"] = true // JUnit 4 has the index in the name of a parameterised test
		}
	}
	return filters.Sorted()
}

func startsUpper(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}

// gradleFilters spells out what only the JVM assumes: that a package may be left out,
// and that a class stands for its tests.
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

// deviceFilter is searched for in package.Class#method.
// It passes through the device's shell unquoted, so it has no bar, bracket or backslash.
// The runner's class argument would fail in each module that lacks the class.
func deviceFilter(filter string) string {
	pattern := strings.ReplaceAll(notInAName.ReplaceAllString(filter, "."), "*", ".*")
	if last := filter[strings.LastIndexAny(filter, ".*")+1:]; !strings.Contains(filter, "#") && startsUpper(last) {
		pattern += "#"
	}
	return pattern
}
