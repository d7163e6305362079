package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// skipGroup is the legs that were left out for one reason.
type skipGroup struct {
	code   result.Code
	reason string
	names  []string
}

func groupSkips(skips []result.Skip) []skipGroup {
	var groups []skipGroup
	for _, skip := range skips {
		i := slices.IndexFunc(groups, func(g skipGroup) bool { return g.code == skip.Code && g.reason == skip.Reason })
		if i < 0 {
			i, groups = len(groups), append(groups, skipGroup{code: skip.Code, reason: skip.Reason})
		}
		groups[i].names = append(groups[i].names, cmp.Or(skip.Task, skip.Module))
	}
	return groups
}

// bar draws a shard's share of the longest one's time.
func bar(plan *result.Plan, shard result.PlanShard) string {
	const width = 20
	longest := int64(1)
	for _, other := range plan.Shards {
		longest = max(longest, other.EstimateMS)
	}
	return strings.Repeat("█", min(width, max(1, int(width*float64(shard.EstimateMS)/float64(longest)))))
}

func estimateLine(plan *result.Plan) string {
	cost := func(c result.Cost) string {
		return fmt.Sprintf(
			"%s, %s (USD %.2f)",
			duration(c.FinishMS),
			count(c.BilledMinutes, "billed minute"),
			c.Dollars,
		)
	}
	line := "Estimate: " + cost(plan.Estimate) + "."
	if plan.OneJob != nil {
		line += " In one job: " + cost(*plan.OneJob) + "."
	}
	return line
}
