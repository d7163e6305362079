package actions

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Needs is a job's needs context: the jobs that it waited for, by id.
type Needs map[string]struct {
	Result  string            `json:"result"`
	Outputs map[string]string `json:"outputs"`
}

// ParseNeeds reads what toJSON(needs) gives. Empty text means no job.
func ParseNeeds(text string) (Needs, error) {
	needs := Needs{}
	if strings.TrimSpace(text) == "" {
		return needs, nil
	}
	err := json.Unmarshal([]byte(text), &needs)
	return needs, err
}

// Failed lists the jobs that failed or were cancelled. A skipped job had nothing to do.
func (n Needs) Failed() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(n)), func(job string) bool {
		return n[job].Result == "success" || n[job].Result == "skipped"
	})
}

// Output returns an output of the first job that has it, or "".
func (n Needs) Output(name string) string {
	for _, job := range slices.Sorted(maps.Keys(n)) {
		if value := n[job].Outputs[name]; value != "" {
			return value
		}
	}
	return ""
}
