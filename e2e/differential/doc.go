// Package differential holds the rule "never greener than Gradle". From a seed it makes a small Java build, edits to
// it, and ways to run kmp-test on each edit. Its e2e tests compare the binary's result with a clean, full Gradle run.
//
// The generator never says what an edit should break. Only Gradle does, so the two cannot share a mistake.
package differential
