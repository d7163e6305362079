// Package scores reads the results of kotlinx-benchmark, JMH and androidx.benchmark, and compares them.
package scores

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// noise is the smallest change that counts on a shared runner, whatever the tool's own margin of error says.
const noise = 0.05

// notANumber matches NaN and Infinity, which JSON lacks. JMH quotes them, and kotlinx-benchmark does not.
var notANumber = regexp.MustCompile(`([:,\[]\s*)"?(NaN|-?Infinity)"?(\s*[,\]}])`)

// Parse reads one file of results. A benchmark without a score is left out.
func Parse(data []byte) ([]result.Score, error) {
	// Neighbours in a list share a comma, so one pass matches only every second one.
	for range 2 {
		data = notANumber.ReplaceAll(data, []byte("${1}null${3}"))
	}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return parseAndroidX(data)
	}
	var entries []struct {
		Benchmark, Mode string
		Params          map[string]any
		PrimaryMetric   struct {
			Score, ScoreError *float64
			ScoreUnit         string
		}
	}
	err := json.Unmarshal(data, &entries)
	var scores []result.Score
	for _, entry := range entries {
		var params []string
		for _, key := range sets.Keys(entry.Params) {
			params = append(params, fmt.Sprint(key, "=", entry.Params[key]))
		}
		if metric := entry.PrimaryMetric; metric.Score != nil {
			scores = append(scores, result.Score{
				Name:   entry.Benchmark,
				Params: strings.Join(params, ","),
				Metric: entry.Mode,
				Score:  *metric.Score,
				Error:  metric.ScoreError,
				Unit:   strings.Replace(metric.ScoreUnit, "ops/sec", "ops/s", 1),
			})
		}
	}
	return scores, err
}

// An androidx metric's name ends in its unit.
var metricUnit = regexp.MustCompile(`(Ns|Ms|Kb)$`)

func parseAndroidX(data []byte) ([]result.Score, error) {
	var file struct {
		Benchmarks []struct {
			Name, ClassName string
			Metrics         map[string]struct{ Median *float64 }
			SampledMetrics  map[string]struct{ P50 *float64 }
		}
	}
	err := json.Unmarshal(data, &file)
	var scores []result.Score
	for _, entry := range file.Benchmarks {
		add := func(metric string, median *float64) {
			if median != nil {
				scores = append(scores, result.Score{
					Name:   entry.ClassName + "." + entry.Name,
					Metric: metric,
					Score:  *median,
					Unit:   strings.ToLower(metricUnit.FindString(metric)),
				})
			}
		}
		for _, metric := range sets.Keys(entry.Metrics) {
			add(metric, entry.Metrics[metric].Median)
		}
		for _, metric := range sets.Keys(entry.SampledMetrics) {
			add(metric, entry.SampledMetrics[metric].P50)
		}
	}
	return scores, err
}

// Compare sets a score's change since an earlier one of the same key.
func Compare(now *result.Score, before result.Score) {
	change := (now.Score - before.Score) / math.Abs(before.Score)
	// An earlier score of 0 makes the change infinite or NaN.
	if math.IsNaN(change) || math.Abs(change) >= 1e9 {
		return
	}
	margin := 0.0
	for _, spread := range []*float64{now.Error, before.Error} {
		if spread != nil {
			margin += *spread
		}
	}
	now.Change = result.Ptr(result.Hundredths(100 * change))
	higherIsBetter := strings.HasPrefix(now.Unit, "ops/")
	switch {
	case math.Abs(change) < noise || math.Abs(now.Score-before.Score) <= margin:
		now.Verdict = "same"
	case (change > 0) == higherIsBetter:
		now.Verdict = "better"
	default:
		now.Verdict = "worse"
	}
}
