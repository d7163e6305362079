// Package released tests that today's code opens what release 1.0.0 stored.
//
// That release wrote the files in testdata/released, in one sharded run of the Java build in its project
// folder, with one retry. One test fails, one is flaky, and one class sets up only on the retry.
// The folder said holds what the release printed for these files, and for config.json, which has every key.
//
// Never write these files anew with a later release. Add a folder for it.
package released
