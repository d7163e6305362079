package junit

import (
	"regexp"
	"strings"
)

var (
	kotlinTarget = regexp.MustCompile(
		`^(jvm|js|wasm(Js|Wasi)?|desktop|native|(ios|tvos|watchos|macos|linux|mingw)(Simulator)?(X64|Arm64)?)$`,
	)
	exceptionName = regexp.MustCompile(`^((?:[\w$]+\.)+[A-Z][\w$]*|\w*(?:Error|Exception))(?::\s*|$)`)
	firstFrame    = regexp.MustCompile(`(?m)^\s*at \S.*$`)
)

// Identity returns the class and name by which the same test is known on every target.
// Kotlin appends the target to names, and since Gradle 9.3 Native and JS classes start with the task's name.
func (c Case) Identity(task string) (class, name string) {
	class, name = c.Class, c.Name
	if open := strings.LastIndexByte(name, '['); open > 0 && strings.HasSuffix(name, "]") {
		target, _, _ := strings.Cut(name[open+1:len(name)-1], ",")
		if namesTarget(task, target) || kotlinTarget.MatchString(target) {
			name = name[:open]
			if prefix, rest, found := strings.Cut(class, "."); found && namesTarget(prefix, target) {
				class = rest
			}
		}
	}
	return class, strings.TrimSuffix(name, "()")
}

// TestID tells a test from all others of its leg, as far as a report can.
type TestID struct {
	// Suite differs between two runs of one class, such as one by itself and one from a suite.
	Suite, Class, Name string
}

// ID returns the case's identity within the leg of a task.
func (c Case) ID(task string) TestID {
	class, name := c.Identity(task)
	return TestID{Suite: c.Suite, Class: class, Name: name}
}

// OuterClass drops the names of nested classes.
func OuterClass(class string) string {
	outer, _, _ := strings.Cut(class, "$")
	return outer
}

// FullName is a test's name in a result.
func FullName(class, name string) string {
	return strings.TrimPrefix(strings.ReplaceAll(class, "$", ".")+"."+name, ".")
}

// Method drops what follows a method's name in a test's: its parameters and its index.
func Method(name string) string { return name[:strings.IndexAny(name+"(", "([")] }

// IsSetUp reports whether a name is Gradle's for a failure of a class as a whole, before or after its tests.
func IsSetUp(name string) bool {
	return name == "classMethod" || name == "initializationError" || name == "executionError"
}

func namesTarget(task, target string) bool {
	rest, found := strings.CutPrefix(task, target)
	return found && target != "" && strings.HasSuffix(rest, "Test") && rest[0] >= 'A' && rest[0] <= 'Z'
}

// Summary returns the exception's type and its message without the type.
// Device reports give neither as an attribute, so they come from the head of the trace.
func (f Failure) Summary() (exception, cause string) {
	exception, cause = f.Type, f.Message
	if cause == "" {
		cause = f.Trace
		if frame := firstFrame.FindStringIndex(cause); frame != nil {
			cause = cause[:frame[0]]
		}
	}
	cause = strings.TrimSpace(cause)
	named := exceptionName.FindStringSubmatch(cause)
	if named != nil && (exception == "" || strings.HasSuffix(exception, named[1])) {
		if exception == "" {
			exception = named[1]
		}
		if len(named[0]) < len(cause) {
			cause = cause[len(named[0]):]
		}
	}
	if cause == "" {
		cause = "failed without a message"
	}
	return exception, cause
}
