package scores

import (
	"encoding/json"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const (
	kotlinx = `[
		{"benchmark": "a.B.sum", "mode": "thrpt", "params": {"size": "10", "kind": "NaN box"}, "primaryMetric":
			{"score": 12.5, "scoreError": NaN, "scoreConfidence": [NaN,NaN,NaN], "scoreUnit": "ops/sec"}},
		{"benchmark": "a.B.none", "primaryMetric": {"score": "NaN"}}]`
	androidx = `{"context": {}, "benchmarks": [{"name": "scroll", "className": "a.List",
		"metrics": {"timeNs": {"median": 7, "runs": [7]}}, "sampledMetrics": {"frameOverrunMs": {"P50": -2}}}]}`
)

func TestKotlinxBenchmark(t *testing.T) {
	got, err := Parse([]byte(kotlinx))
	Must(t, err)
	Equal(t, "scores", got, []result.Score{
		{Name: "a.B.sum", Params: "kind=NaN box,size=10", Metric: "thrpt", Score: 12.5, Unit: "ops/s"},
	})
}

func TestAndroidXBenchmark(t *testing.T) {
	got, err := Parse([]byte(androidx))
	Must(t, err)
	Equal(t, "scores", got, []result.Score{
		{Name: "a.List.scroll", Metric: "timeNs", Score: 7, Unit: "ns"},
		{Name: "a.List.scroll", Metric: "frameOverrunMs", Score: -2, Unit: "ms"},
	})
}

func TestACutOffFileIsAnError(t *testing.T) {
	for _, text := range []string{kotlinx, androidx} {
		if _, err := Parse([]byte(text[:len(text)-3])); err == nil {
			t.Errorf("a cut-off file was read: %.20s", text)
		}
	}
}

func TestCompare(t *testing.T) {
	for _, tc := range []struct {
		what, unit          string
		before, now, margin float64
		want                string
	}{
		{"more throughput", "ops/s", 100, 120, 1, "better"},
		{"more time", "ms/op", 100, 120, 1, "worse"},
		{"less time", "ns", 100, 80, 0, "better"},
		{"within the noise", "ns", 100, 104, 0, "same"},
		{"within the margin of error", "ns", 100, 120, 25, "same"},
		{"an earlier score of 0", "ns", 0, 1, 0, ""},
	} {
		t.Run(tc.what, func(t *testing.T) {
			now := result.Score{Score: tc.now, Unit: tc.unit, Error: &tc.margin}
			Compare(&now, result.Score{Score: tc.before})
			Equal(t, "verdict", now.Verdict, tc.want)
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(kotlinx))
	f.Add([]byte(androidx))
	f.Fuzz(func(t *testing.T, data []byte) {
		scores, _ := Parse(data)
		for i := range scores {
			Compare(&scores[i], scores[0])
		}
		_, err := json.Marshal(scores)
		Must(t, err)
	})
}
