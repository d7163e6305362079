package scores

import (
	"encoding/json"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const (
	kotlinx = `[{"benchmark": "a.B.sum", "mode": "thrpt", "params": {"size": "10", "kind": "NaN box"}, "primaryMetric": {"score": 12.5, "scoreError": NaN,
		"scoreConfidence": [NaN,NaN,NaN], "scoreUnit": "ops/sec"}}, {"benchmark": "a.B.none", "primaryMetric": {"score": "NaN"}}]`
	androidx = `{"context": {}, "benchmarks": [{"name": "scroll", "className": "a.List", "metrics": {"timeNs": {"median": 7, "runs": [7]}}, "sampledMetrics": {"frameOverrunMs": {"P50": -2}}}]}`
)

func TestParse(t *testing.T) {
	for text, want := range map[string][]result.Score{
		kotlinx:  {{Name: "a.B.sum", Params: "kind=NaN box,size=10", Metric: "thrpt", Score: 12.5, Unit: "ops/s"}},
		androidx: {{Name: "a.List.scroll", Metric: "timeNs", Score: 7, Unit: "ns"}, {Name: "a.List.scroll", Metric: "frameOverrunMs", Score: -2, Unit: "ms"}},
	} {
		got, err := Parse([]byte(text))
		Must(t, err)
		Equal(t, "scores", got, want)
		if _, err := Parse([]byte(text[:len(text)-3])); err == nil {
			t.Error("a cut-off file was read")
		}
	}
}

func TestCompare(t *testing.T) {
	for _, tc := range []struct {
		unit               string
		before, now, error float64
		want               string
	}{{"ops/s", 100, 120, 1, "better"}, {"ms/op", 100, 120, 1, "worse"}, {"ns", 100, 80, 0, "better"}, {"ns", 100, 104, 0, "same"}, {"ns", 100, 120, 25, "same"}, {"ns", 0, 1, 0, ""}} {
		now := result.Score{Score: tc.now, Unit: tc.unit, Error: &tc.error}
		Compare(&now, result.Score{Score: tc.before})
		Equal(t, "verdict", now.Verdict, tc.want)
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
