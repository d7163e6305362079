// Package scores owns reading the results of kotlinx-benchmark, JMH and androidx.benchmark, and comparing them.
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

// A change of less than this share is noise on a shared runner, whatever the tool's own error says.
const noise = 0.05

// JMH quotes these, and kotlinx-benchmark's own writer does not.
var notANumber = regexp.MustCompile(`([:,\[]\s*)"?(NaN|-?Infinity)"?(\s*[,\]}])`)

// Parse reads one file of results. A benchmark without a score is left out.
func Parse(data []byte) ([]result.Score, error) {
	for range 2 { // neighbours in a list share a comma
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
				scores = append(
					scores,
					result.Score{
						Name:   entry.ClassName + "." + entry.Name,
						Metric: metric,
						Score:  *median,
						Unit:   strings.ToLower(metricUnit.FindString(metric)),
					},
				)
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
	if !(math.Abs(change) < 1e9) { // also true of NaN, which an earlier 0 gives
		return
	}
	margin := 0.0
	for _, spread := range []*float64{now.Error, before.Error} {
		if spread != nil {
			margin += *spread
		}
	}
	now.Change, now.Verdict = result.Ptr(result.Hundredths(100*change)), "worse"
	switch {
	case math.Abs(change) < noise || math.Abs(now.Score-before.Score) <= margin:
		now.Verdict = "same"
	case change > 0 == strings.HasPrefix(now.Unit, "ops/"):
		now.Verdict = "better"
	}
}
