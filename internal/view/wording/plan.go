package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// SkipGroup holds the legs that were left out for one reason.
type SkipGroup struct {
	Code   result.Code
	Reason string
	Names  []string
}

// GroupSkips groups the legs that were left out by their reason, in the order of first appearance.
func GroupSkips(skips []result.Skip) []SkipGroup {
	var groups []SkipGroup
	for _, skip := range skips {
		i := slices.IndexFunc(groups, func(g SkipGroup) bool { return g.Code == skip.Code && g.Reason == skip.Reason })
		if i < 0 {
			i = len(groups)
			groups = append(groups, SkipGroup{Code: skip.Code, Reason: skip.Reason})
		}
		groups[i].Names = append(groups[i].Names, cmp.Or(skip.Task, skip.Module))
	}
	return groups
}

// Bar draws a shard's estimated time, relative to that of the longest shard.
func Bar(plan *result.Plan, shard result.PlanShard) string {
	const width = 20
	longest := int64(1)
	for _, other := range plan.Shards {
		longest = max(longest, other.EstimateMS)
	}
	return strings.Repeat("█", min(width, max(1, int(width*float64(shard.EstimateMS)/float64(longest)))))
}

// EstimateLine gives a plan's time and cost, and compares them with those of a single job.
func EstimateLine(plan *result.Plan) string {
	cost := func(c result.Cost) string {
		billed := Count(c.BilledMinutes, "billed minute")
		return fmt.Sprintf("%s, %s (USD %.2f)", Duration(c.FinishMS), billed, c.Dollars)
	}
	line := "Estimate: " + cost(plan.Estimate) + "."
	if plan.OneJob != nil {
		line += " In one job: " + cost(*plan.OneJob) + "."
	}
	return line
}
