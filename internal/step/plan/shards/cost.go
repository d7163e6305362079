package shards

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/matrix"
)

// costOf adds to a split the seconds of the Linux jobs that run before or after its shards.
func costOf(split matrix.Plan, otherJobs ...float64) result.Cost {
	for _, seconds := range otherJobs {
		split.FinishSeconds += seconds
		split.BilledMinutes += matrix.BilledMinutes(seconds)
		split.Price += float64(matrix.BilledMinutes(seconds)) * hosted(project.Linux).PricePerMinute
	}
	return result.Cost{
		FinishMS:      milliseconds(split.FinishSeconds),
		BilledMinutes: split.BilledMinutes,
		Dollars:       math.Round(split.Price*1000) / 1000,
	}
}

// hostForOneJob finds a kind of runner that can run every leg.
func hostForOneJob(in Input) (host project.Host, found bool) {
	if len(in.Legs) == 0 || in.WantsDevices {
		return "", false
	}
	for _, leg := range in.Legs {
		host = cmp.Or(host, leg.Host())
		if !leg.RunsOn(host) {
			return "", false
		}
	}
	return cmp.Or(host, project.Linux), true
}

// compareWithOneJob adds to an outcome what the single-job workflow would cost.
func compareWithOneJob(outcome Outcome, work matrix.Workload, host project.Host) (Outcome, error) {
	work.Legs = slices.Clone(work.Legs)
	for i := range work.Legs {
		work.Legs[i].Runner = string(host)
	}
	single, err := matrix.Split(work, matrix.Options{Shards: 1})
	if err != nil {
		return outcome, err
	}
	oneJob := costOf(single)
	outcome.OneJob = &oneJob
	if oneJob.FinishMS <= outcome.Estimate.FinishMS && oneJob.Dollars <= outcome.Estimate.Dollars {
		outcome.Note = fmt.Sprintf(
			"One job on %s would do as well: this action with no command needs no plan or merge job.",
			work.Runners[string(host)].Label,
		)
	}
	return outcome, nil
}

func milliseconds(seconds float64) int64 { return int64(math.Round(seconds * 1000)) }
