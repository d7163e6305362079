// Package journeys tests what users do, from the command line to the verdict. Each file in testdata is a
// testscript. It runs on a recording of Gradle in the quick tier, and on the real Gradle in make test.
//
// Besides testscript's own commands, a script has these:
//
//	java MODULE...        makes the script's files a committed Java build with JUnit 5
//	sample FOLDER         adds a sample build of this repository, and commits it
//	kmp-test ARG...       runs the product, which prints its full envelope
//	kmp-test-text ARG...  runs the product, which prints for a person
//	want PATH VALUE...    checks the last envelope; PATH is a gjson path, and a list is given item by item
//	gradle ARG...         runs plain Gradle
//	commit                commits everything
//	test-class FILE BODY  writes a class whose one test has this body
//	write FILE LINE...    writes a file
//	append FILE LINE...   adds to a file
//	replace FILE OLD NEW  edits a file
//	during-launch FROM TO copies a file while Gradle is next running tasks
//	slow-history TASK...  writes to $OUT/history that each task takes ten minutes; TASK=A,B names its classes
//	shards                runs each shard of the last plan, which is in $OUT, on a clean checkout
//	pull-request          makes the following commands steps of a workflow, on a stand-in for GitHub
//	golden VIEW NAME      compares terminal, envelope, comment, annotations or summary with a file in testdata/golden
//
// go test ./journeys -update writes the golden files anew.
//
// $OUT is a folder outside the repository.
package journeys
