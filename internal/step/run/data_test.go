package run_test

import (
	"os"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
)

type files = map[string]string

// dataOnDisk maps the name of each file in the agents' folder to its text.
func dataOnDisk(checkout Dir) files {
	const folder = "a/build/jacoco/"
	entries, err := os.ReadDir(checkout.Path(folder))
	Must(checkout.T, err)
	found := files{}
	for _, entry := range entries {
		found[entry.Name()] = checkout.Read(folder + entry.Name())
	}
	return found
}

func recording(data string, then launch) launch {
	return func(checkout Dir) shardfile.Task {
		checkout.Write(ownData, data)
		return then(checkout)
	}
}

// killedIn returns a copy of the checkout as it was in the last of the launches, which is what a kill would leave.
func killedIn(t *testing.T, checkout Dir, launches ...launch) Dir {
	left := NewDir(t, nil)
	last := launches[len(launches)-1]
	launches[len(launches)-1] = func(checkout Dir) shardfile.Task {
		task := last(checkout)
		Must(t, os.CopyFS(left.Root, os.DirFS(checkout.Root)))
		return task
	}
	runShard(t, checkout, launches...)
	return left
}

func TestAReportReadsTheCarriedDataAndTheUsersComesBack(t *testing.T) {
	checkout := NewDir(t, files{idleData: "the user's"})
	runShard(t, checkout, func(checkout Dir) shardfile.Task {
		Equal(t, "data in the launch", checkout.Read(idleData), "carried")
		return passes(checkout)
	})
	Equal(t, "data afterwards", dataOnDisk(checkout), files{"idle.exec": "the user's"})
}

func TestARetryLeavesTheFirstLaunchsData(t *testing.T) {
	checkout := NewDir(t, nil)
	runShard(t, checkout, recording("all tests", fails), recording("one test", passes))
	Equal(t, "data", dataOnDisk(checkout), files{"test.exec": "all tests"})
}

func TestTheRunAfterAKilledOnePutsTheUsersDataBack(t *testing.T) {
	checkout := killedIn(t, NewDir(t, files{idleData: "the user's"}), passes)
	Equal(t, "what the kill left", checkout.Read(idleData), "carried")
	runShard(t, checkout, passes)
	Equal(t, "data", dataOnDisk(checkout), files{"idle.exec": "the user's"})
}

func TestTheUsersDataOutlivesTwoKills(t *testing.T) {
	checkout := killedIn(t, killedIn(t, NewDir(t, files{idleData: "the user's"}), passes), passes)
	runShard(t, checkout, passes)
	Equal(t, "data", dataOnDisk(checkout), files{"idle.exec": "the user's"})
}

func TestTheRunAfterAKilledOneRemovesWhatWasPlanted(t *testing.T) {
	checkout := killedIn(t, NewDir(t, nil), passes)
	runShard(t, checkout, passes)
	Equal(t, "data", dataOnDisk(checkout), files{})
}

func TestTheRunAfterAKilledRetryPutsEverythingBack(t *testing.T) {
	checkout := NewDir(t, files{idleData: "the user's"})
	checkout = killedIn(t, checkout, recording("all tests", fails), recording("one test", passes))
	runShard(t, checkout, passes)
	Equal(t, "data", dataOnDisk(checkout), files{"idle.exec": "the user's", "test.exec": "all tests"})
}

func TestAKilledRunsBuildFolderMayBeCleaned(t *testing.T) {
	checkout := killedIn(t, NewDir(t, files{idleData: "the user's"}), passes)
	checkout.Remove("a/build")
	Equal(t, "the shard failed", runShard(t, checkout, passes).Failed, false)
	Equal(t, "data", dataOnDisk(checkout), files{})
}

func TestDataThatPlainGradleWroteAfterAKillIsKept(t *testing.T) {
	for name, before := range map[string]files{"over the user's": {idleData: "older"}, "where there was none": nil} {
		t.Run(name, func(t *testing.T) {
			checkout := killedIn(t, NewDir(t, before), passes)
			checkout.Write(idleData, "newer")
			runShard(t, checkout, passes)
			Equal(t, "data", dataOnDisk(checkout), files{"idle.exec": "newer"})
		})
	}
}

func TestTheUsersDataOutlivesTheLossOfTheJournal(t *testing.T) {
	checkout := killedIn(t, NewDir(t, files{idleData: "the user's"}), passes)
	checkout.Remove(".kmp-test-runner")
	runShard(t, checkout, passes)
	Equal(t, "data", dataOnDisk(checkout), files{"idle.exec": "the user's"})
}
