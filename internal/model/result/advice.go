package result

// Advice says what to test next.
type Advice struct {
	UncoveredMethods  []UncoveredMethod `json:"uncovered_methods,omitempty" jsonschema:"Methods of which no test runs any line."`
	UncoveredBranches []UncoveredBranch `json:"uncovered_branches,omitempty" jsonschema:"Lines that a test runs without taking every branch."`
	Risk              []Risk            `json:"risk,omitempty" jsonschema:"Methods that are not fully covered, the riskiest first."`
}

// RiskiestChanged returns the few changed methods that a reviewer should look at first.
func (a Advice) RiskiestChanged() (changed []Risk) {
	const few = 3
	for _, method := range a.Risk {
		if method.Changed && len(changed) < few {
			changed = append(changed, method)
		}
	}
	return changed
}

// UncoveredMethod is a method that no test reaches.
type UncoveredMethod struct {
	Module string `json:"module"`
	Method string `json:"method"`
	Place
}

// UncoveredBranch is a line with branches that no test is known to take.
type UncoveredBranch struct {
	UncoveredMethod
	Missed int `json:"missed"`
	Total  int `json:"total"`
}

// Risk is how likely a change to a method is to break something unseen.
type Risk struct {
	UncoveredMethod
	Score      float64 `json:"score"`
	Complexity int     `json:"complexity"`
	Uncovered  float64 `json:"uncovered_percent"`
	Dependents int     `json:"dependents"`
	Commits    int     `json:"commits"`
	Changed    bool    `json:"changed,omitempty"`
}
