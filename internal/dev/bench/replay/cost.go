package replay

import (
	"math"

	"github.com/kmp-test-action/kmp-test-action/matrix"
)

const (
	// startSeconds is charged for a runner's start and checkout, which cannot be measured here.
	startSeconds = 30
	// dollarsPerMinute is GitHub's list price for a Linux runner with two cores.
	dollarsPerMinute = 0.006
	megabyte         = 1e6
)

// jobCost is what was measured of one job, in wall time.
type jobCost struct {
	Name string
	// Tests is set for a job that runs tests, and for the plan job that finds none to run.
	Tests bool
	// StepSeconds is spent in Gradle or kmp-test, and ArchiveSeconds in packing and unpacking.
	StepSeconds, ArchiveSeconds float64
	// Bytes is the compressed size of all that the job has restored and saved.
	Bytes int64
}

// cost is what a pull request would cost on GitHub.
type cost struct {
	// testSeconds leaves out the jobs' starts, and verdictSeconds has them.
	testSeconds, verdictSeconds float64
	minutes                     int
	megabytes                   float64
}

func (c cost) dollars() float64 { return float64(c.minutes) * dollarsPerMinute }

// costOf adds jobs up as GitHub would run and bill them.
func costOf(stages [][]jobCost, megabytesPerSecond int) cost {
	var total cost
	for _, jobs := range stages {
		longest := 0.0
		for _, j := range jobs {
			megabytes := float64(j.Bytes) / megabyte
			seconds := j.StepSeconds + j.ArchiveSeconds + megabytes/float64(megabytesPerSecond)
			if j.Tests {
				total.testSeconds += seconds
			}
			total.megabytes += megabytes
			total.minutes += matrix.BilledMinutes(startSeconds + seconds)
			longest = max(longest, startSeconds+seconds)
		}
		total.verdictSeconds += longest
	}
	return total
}

// ratios compares a way's costs with plain Gradle's. All jobs have one price, so bill is for minutes and dollars.
type ratios struct{ tests, verdict, bill float64 }

func (c cost) against(plain cost) ratios {
	return ratios{
		tests:   c.testSeconds / plain.testSeconds,
		verdict: c.verdictSeconds / plain.verdictSeconds,
		bill:    float64(c.minutes) / float64(plain.minutes),
	}
}

func geometricMean(all []ratios) ratios {
	mean := ratios{tests: 1, verdict: 1, bill: 1}
	root := 1 / float64(len(all))
	for _, r := range all {
		mean.tests *= math.Pow(r.tests, root)
		mean.verdict *= math.Pow(r.verdict, root)
		mean.bill *= math.Pow(r.bill, root)
	}
	return mean
}
