// Package impact owns the question of which tasks a file can affect. Choosing the legs for a change
// and fingerprinting a leg's inputs both rest on its one answer.
//
// It works by subtraction. A file reaches every leg of its module, and of all modules that depend on
// that one in any configuration. Only three things are taken away: another platform's sources, test
// sources that nothing else consumes, and a library that is on no classpath of the leg. The edges of
// the task graph and the inputs that tasks declare only ever add to that.
//
// Declared inputs are known only as far as Gradle can list them before the build. Of the Kotlin and
// Android plugins' tasks, only tests and Kotlin compilations are asked for theirs.
package impact
