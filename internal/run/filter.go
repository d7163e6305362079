package run

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kmp-test-action/kmp-test-action/internal/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
)

// requests runs legs in one launch, each narrowed to its tests if it has any. A narrowed device leg
// needs a launch of its own, since the test runner's arguments are the whole build's.
func (r *runner) requests(tasks []string, testsOf func(task string) []planfile.Test) (requests []gradle.Request) {
	together := gradle.Request{Options: map[string][]string{}}
	for _, task := range tasks {
		leg, args := r.planned[task], r.deviceSliceArgs(task)
		filters := filtersFor(leg, testsOf(task))
		if leg.OnAndroidDevice() && len(filters) > 0 {
			args = append(args, runnerArgument+"class="+strings.Join(filters, ","))
		}
		if len(args) > 0 {
			requests = append(requests, gradle.Request{Tasks: []string{task}, Args: args})
			continue
		}
		together.Tasks = append(together.Tasks, task)
		for _, filter := range filters {
			together.Options[task] = append(together.Options[task], "--tests", filter)
		}
	}
	if len(together.Tasks) > 0 {
		requests = append(requests, together)
	}
	return requests
}

// filtersFor spells tests as a leg's runner wants them. Where no filter could name a method, it names the class.
func filtersFor(leg planfile.Leg, tests []planfile.Test) []string {
	filters := project.Set{}
	for _, test := range tests {
		class, method := test.Class, test.Method
		if strings.ContainsAny(method, ".*") || !leg.OnJVM() && strings.ContainsAny(method, ",#") {
			method = ""
		}
		switch {
		case leg.OnAndroidDevice():
			filters[strings.TrimSuffix(class+"#"+method, "#")] = true
		case !leg.OnJVM():
			filters[strings.ReplaceAll(class, "$", ".")+"."+cmp.Or(method, "*")] = true
		case method == "":
			filters[class] = true
		default: // JUnit 4 has the index in the name of a parameterised test
			filters[class+"."+method], filters[class+"."+method+"[*]"] = true, true
		}
	}
	return filters.Sorted()
}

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
		} else if isLeg && leg.IsTestTask() {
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
