package result

// The verdicts on a mutation.
const (
	Killed        = "killed"
	Survived      = "survived"
	DidNotCompile = "did-not-compile"
	Undecided     = "error"
)

// Mutation is what the tests made of some deliberate faults.
type Mutation struct {
	Counts  map[string]int `json:"counts" jsonschema:"By verdict."`
	Mutants []Mutant       `json:"mutants"`
	NotRun  int            `json:"not_run,omitempty" jsonschema:"Proposals past --max-mutations."`
}

// Mutant is one fault.
type Mutant struct {
	Label string `json:"label"`
	Place
	Find    string `json:"find"`
	Replace string `json:"replace"`
	Verdict string `json:"verdict" jsonschema:"killed, survived, did-not-compile or error."`
	Detail  string `json:"detail,omitempty" jsonschema:"The test that killed it, or what went wrong."`
}
