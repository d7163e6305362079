// Package jdk finds the installed JDKs, and picks one that a build's Gradle can run on. What the code
// is compiled and tested with is left to Gradle's toolchains.
package jdk

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/properties"
)

var leadingNumber = regexp.MustCompile(`^\d+`)

// At describes the JDK in a folder. It returns nil if the folder has no release file with a version.
func At(home string) *result.JDK {
	// A release file is a properties file whose values are in quotes.
	release := properties.Read(filepath.Join(home, "release"))
	version := strings.Trim(release["JAVA_VERSION"], `"`)
	vendor := strings.Trim(release["IMPLEMENTOR"], `"`)
	major, err := strconv.Atoi(leadingNumber.FindString(strings.TrimPrefix(version, "1.")))
	if err != nil {
		return nil
	}
	return &result.JDK{Major: major, Version: version, Vendor: vendor, Home: home}
}

// Installed lists the JDKs in the usual places, the newest first.
func Installed(env map[string]string) []result.JDK {
	patterns := []string{
		"/usr/lib/jvm/*",
		"/opt/java/*",
		"/opt/jdk*",
		"/opt/jdk/*",
		"/Library/Java/JavaVirtualMachines/*/Contents/Home",
	}
	for variable, below := range map[string][]string{
		"HOME": {
			".jdks/*", ".gradle/jdks/*", ".sdkman/candidates/java/*",
			"Library/Java/JavaVirtualMachines/*/Contents/Home",
		},
		"USERPROFILE":  {".jdks/*", ".gradle/jdks/*"},
		"ProgramFiles": {"Java/*", "Eclipse Adoptium/*", "Zulu/*", "Microsoft/*", "Semeru/*", "BellSoft/*"},
	} {
		for _, pattern := range below {
			if env[variable] != "" {
				patterns = append(patterns, filepath.Join(env[variable], pattern))
			}
		}
	}
	for name, home := range env {
		if strings.HasPrefix(name, "JAVA_HOME") { // GitHub's runners have one such variable for each JDK.
			patterns = append(patterns, home)
		}
	}
	found := []result.JDK{}
	for _, pattern := range patterns {
		homes, _ := filepath.Glob(pattern) // A malformed pattern finds nothing.
		for _, home := range homes {
			home, _ = filepath.EvalSymlinks(home)
			if jdk := At(home); jdk != nil {
				found = append(found, *jdk)
			}
		}
	}
	slices.SortFunc(found, func(a, b result.JDK) int {
		return cmp.Or(b.Major-a.Major, strings.Compare(a.Home, b.Home))
	})
	return slices.Compact(found)
}

// Range is the Java releases that a Gradle release runs on.
type Range struct {
	Gradle string
	// Newest is 0 for a Gradle that is too new to be known here.
	Oldest, Newest int
}

var distribution = regexp.MustCompile(`gradle-((\d+)\.(\d+)[\w.-]*)-(bin|all)\.zip`)

// choosesOwnJDK reports whether Gradle is told which JDK to run its daemon on.
func choosesOwnJDK(dir, gradleUserHome string) bool {
	daemon := properties.Read(filepath.Join(dir, "gradle", "gradle-daemon-jvm.properties"))
	build := properties.Read(filepath.Join(dir, "gradle.properties"))
	user := properties.Read(filepath.Join(gradleUserHome, "gradle.properties"))
	return daemon["toolchainVersion"] != "" || build["org.gradle.java.home"] != "" || user["org.gradle.java.home"] != ""
}

// NeededBy returns the Java releases that a build's wrapper runs on. It returns nil if that is not known,
// or if the build chooses its daemon's JDK itself.
func NeededBy(dir, gradleUserHome string) *Range {
	wrapper := properties.Read(filepath.Join(dir, "gradle", "wrapper", "gradle-wrapper.properties"))
	named := distribution.FindStringSubmatch(wrapper["distributionUrl"])
	if named == nil || choosesOwnJDK(dir, gradleUserHome) {
		return nil
	}
	major, _ := strconv.Atoi(named[2]) // The pattern allows only digits in both.
	minor, _ := strconv.Atoi(named[3])
	needs := &Range{Gradle: named[1], Oldest: 8}
	if major >= 9 {
		needs.Oldest = 17
	}
	// This is from Gradle's compatibility matrix: the first release that runs on each Java.
	firsts := []struct{ major, minor, java int }{{9, 4, 26}, {9, 1, 25}, {8, 14, 24}, {8, 10, 23}, {8, 8, 22}}
	for _, first := range firsts {
		if cmp.Or(major-first.major, minor-first.minor) < 0 {
			needs.Newest = first.java - 1
		}
	}
	return needs
}

func (r Range) allows(jdk result.JDK) bool {
	return jdk.Major >= r.Oldest && (r.Newest == 0 || jdk.Major <= r.Newest)
}

// Choose returns the current JDK if it fits, and else the first of the others that does.
func (r Range) Choose(current result.JDK, others func() []result.JDK) (result.JDK, error) {
	if r.allows(current) {
		return current, nil
	}
	candidates := others()
	if i := slices.IndexFunc(candidates, r.allows); i >= 0 {
		return candidates[i], nil
	}
	span := fmt.Sprintf("%d or later", r.Oldest)
	if r.Newest > 0 {
		span = fmt.Sprintf("%d to %d", r.Oldest, r.Newest)
	}
	problem := result.Errorf(result.JDKMismatch,
		"Gradle %s runs on JDK %s, and %s is JDK %d. Install one that fits, or name it with --java-home.",
		r.Gradle, span, current.Home, current.Major)
	problem.CurrentJDK = current.Major
	problem.RequiredJDK = r.Oldest
	if current.Major > r.Oldest {
		problem.RequiredJDK = r.Newest
	}
	return current, problem
}
