package planfile

// Extent is how much of the build's tests a plan speaks for. The zero value is all of them.
type Extent struct {
	// Partial is set when legs were left out as unaffected.
	Partial bool `json:"partial,omitempty"`
	// Filtered is set when the user has chosen some modules or tests.
	Filtered bool `json:"filtered,omitempty"`
	// ChosenBy names the options that narrow the legs to some of their tests.
	ChosenBy string `json:"chosen_by,omitempty"`
	// TestFilter is set when Gradle does that narrowing. Otherwise each leg lists its Tests.
	TestFilter string `json:"test_filter,omitempty"`
	// Benchmarks is set when benchmarks run in place of tests.
	Benchmarks bool `json:"benchmarks,omitempty"`
}

// IsWhole reports whether neither a change nor a filter has left anything out.
func (e Extent) IsWhole() bool { return !e.Partial && !e.Filtered }

// ChoosesTests reports whether the legs run only some of their tests.
func (e Extent) ChoosesTests() bool { return e.ChosenBy != "" }
