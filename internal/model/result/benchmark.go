package result

import "strings"

// Benchmark is the outcome of the benchmark tasks. Its counts are of tasks.
type Benchmark struct {
	Config    string   `json:"config"`
	Total     int      `json:"total"`
	Passed    int      `json:"passed"`
	Failed    int      `json:"failed"`
	Platforms []string `json:"platforms"`
	Scores    []Score  `json:"scores"`
}

// Score is one measurement.
type Score struct {
	Task    string   `json:"task"`
	Name    string   `json:"name"`
	Params  string   `json:"params,omitempty"`
	Metric  string   `json:"metric" jsonschema:"JMH's mode, or androidx's metric, whose median is the score."`
	Score   float64  `json:"score"`
	Error   *float64 `json:"error"`
	Unit    string   `json:"unit"`
	Change  *float64 `json:"change_percent,omitempty" jsonschema:"Against the default branch."`
	Verdict string   `json:"verdict,omitempty" jsonschema:"better, worse or same."`
}

// Key is the same for the scores that can be compared.
func (s Score) Key() string {
	return strings.Join([]string{s.Task, s.Name, s.Params, s.Metric, s.Unit}, " ")
}
