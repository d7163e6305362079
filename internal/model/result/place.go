package result

// Place is a line or a range of lines, as numbered in the checkout that was tested.
type Place struct {
	File    string `json:"file,omitempty" jsonschema:"Relative to the repository root."`
	Line    int    `json:"line,omitempty"`
	EndLine int    `json:"end_line,omitempty"`
	Head    *Lines `json:"head,omitempty" jsonschema:"The same place in the pull request's head commit, where that differs. Empty when the head lacks the file."`
}

// Lines is a place in another commit.
type Lines struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	EndLine int    `json:"end_line,omitempty"`
}

// AtHead returns the place as the head commit numbers it.
func (p Place) AtHead() Lines {
	if p.Head != nil {
		return *p.Head
	}
	return Lines{File: p.File, Line: p.Line, EndLine: p.EndLine}
}

// Places returns the source places that GitHub is shown, for a caller to renumber.
func (r *Result) Places() []*Place {
	var places []*Place
	for _, module := range r.Modules {
		for i := range module.Failures {
			places = append(places, &module.Failures[i].Place)
			if thrown := module.Failures[i].ThrownAt; thrown != nil {
				places = append(places, thrown)
			}
		}
	}
	for _, problem := range r.Errors {
		for _, failure := range problem.CompileFailures {
			for i := range failure.Diagnostics {
				places = append(places, &failure.Diagnostics[i].Place)
			}
		}
	}
	for i := range r.Risk {
		if r.Risk[i].Changed {
			places = append(places, &r.Risk[i].Place)
		}
	}
	if r.Mutation != nil {
		for i := range r.Mutation.Mutants {
			places = append(places, &r.Mutation.Mutants[i].Place)
		}
	}
	if patch := r.Coverage.Patch; patch != nil {
		for i := range patch.Uncovered {
			places = append(places, &patch.Uncovered[i])
		}
	}
	return places
}
