package result

import "math"

// Coverage is the union of every report. Its figures are null when no report contributed.
type Coverage struct {
	Tool         string           `json:"tool" jsonschema:"kover, jacoco, mixed or none."`
	CoveredLines *int             `json:"covered_lines"`
	MissedLines  *int             `json:"missed_lines"`
	TotalLines   *int             `json:"total_lines"`
	Percent      *float64         `json:"line_coverage_percent,omitempty" jsonschema:"Absent when partial."`
	Delta        *float64         `json:"delta,omitempty" jsonschema:"Percentage points against the default branch."`
	Partial      bool             `json:"partial,omitempty" jsonschema:"True when some modules were not measured whole, so that the totals are not the project's."`
	Branches     *Branches        `json:"branches,omitempty"`
	Patch        *Patch           `json:"patch,omitempty"`
	Modules      []ModuleCoverage `json:"module_results,omitempty"`
	ReportFile   string           `json:"report_file,omitempty" jsonschema:"The Markdown report of missed lines."`
	CoverageAccounts
}

// Branches counts branch outcomes. Reports give only a count for each line, so when several of
// them each cover part of a line, Covered is a lower bound.
type Branches struct {
	Covered int  `json:"covered"`
	Missed  int  `json:"missed"`
	Exact   bool `json:"exact"`
}

// Patch is the coverage of the changed lines.
type Patch struct {
	CoveredLines    int      `json:"covered_lines"`
	MissedLines     int      `json:"missed_lines"`
	Partial         bool     `json:"partial,omitempty" jsonschema:"True when a changed file's module was not measured whole, so that the counts are not the change's."`
	Uncovered       []Place  `json:"uncovered,omitempty"`
	UnknownFiles    []string `json:"unknown_files,omitempty" jsonschema:"Changed source files of measured modules that no report knows."`
	UnmeasuredFiles []string `json:"unmeasured,omitempty" jsonschema:"Changed source files that no coverage tool measures, such as Native and JS code."`
}

// CoverageStatus says how much of a module was measured.
type CoverageStatus string

// The states of a module's coverage.
const (
	WithData      CoverageStatus = "with_data"
	CarriedOver   CoverageStatus = "carried_over"
	PartialData   CoverageStatus = "partial"
	NotRun        CoverageStatus = "not_run"
	NoXML         CoverageStatus = "no_xml"
	SkippedByUser CoverageStatus = "skipped_by_user"
)

// Whole reports whether a module's figures are those of all its tests.
func (s CoverageStatus) Whole() bool { return s == WithData || s == CarriedOver }

// Incomplete reports whether a module was to be measured, and was not measured whole.
func (s CoverageStatus) Incomplete() bool { return s == PartialData || s == NotRun || s == NoXML }

// ModuleCoverage is one module's share of Coverage.
type ModuleCoverage struct {
	Module       string         `json:"module"`
	Status       CoverageStatus `json:"status"`
	CoveredLines *int           `json:"covered_lines"`
	MissedLines  *int           `json:"missed_lines"`
	TotalLines   *int           `json:"total_lines"`
	Percent      *float64       `json:"line_coverage_percent"`
	Delta        *float64       `json:"delta,omitempty"`
	Branches     *Branches      `json:"branches,omitempty"`
	Patch        *Ratio         `json:"patch,omitempty"`
	// PatchUnknown is set when the module has changed, and was not measured whole.
	PatchUnknown bool `json:"-"`
	// MissedRanges is for the Markdown report only.
	MissedRanges []Place `json:"-"`
}

// Ratio is a count of covered and missed things.
type Ratio struct {
	Covered int `json:"covered"`
	Missed  int `json:"missed"`
}

// Add counts other too.
func (r *Ratio) Add(other Ratio) {
	r.Covered += other.Covered
	r.Missed += other.Missed
}

// Total is the count of all things.
func (r Ratio) Total() int { return r.Covered + r.Missed }

// Exact is the covered share in percent. It has no meaning for an empty ratio.
func (r Ratio) Exact() float64 { return 100 * float64(r.Covered) / float64(r.Total()) }

// Percent is the share to two decimals, which never rounds up to 100. It is nil for an empty ratio.
func (r Ratio) Percent() *float64 {
	if r.Total() == 0 {
		return nil
	}
	percent := Hundredths(r.Exact())
	if r.Missed > 0 {
		percent = min(percent, 99.99)
	}
	return &percent
}

// Hundredths rounds to two decimals, and never to negative zero.
func Hundredths(value float64) float64 { return float64(int64(math.Round(value*100))) / 100 }

// Lines returns the module's line counts, which are zero without data.
func (m ModuleCoverage) Lines() Ratio { return ratioOf(m.CoveredLines, m.MissedLines) }

// Lines returns the total line counts, which are zero without data.
func (c Coverage) Lines() Ratio { return ratioOf(c.CoveredLines, c.MissedLines) }

// Lines returns the counts of changed lines.
func (p Patch) Lines() Ratio { return Ratio{Covered: p.CoveredLines, Missed: p.MissedLines} }

// Ratio returns the branch counts.
func (b Branches) Ratio() Ratio { return Ratio{Covered: b.Covered, Missed: b.Missed} }

func ratioOf(covered, missed *int) Ratio {
	if covered == nil || missed == nil {
		return Ratio{}
	}
	return Ratio{Covered: *covered, Missed: *missed}
}

// Ptr returns a pointer to value, for the fields in which nil means unknown.
func Ptr[T any](value T) *T { return &value }
