package options

import (
	"github.com/kmp-test-action/kmp-test-action/internal/model/gate"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

// Measured is whose coverage counts.
type Measured struct {
	Only   List `name:"coverage-modules" placeholder:"GLOB" help:"Count only these modules' coverage."`
	Except List `name:"exclude-coverage" placeholder:"GLOB" help:"Modules whose tests run, and whose coverage does not count."`
}

// Check implements Checked.
func (o *Measured) Check(c *Checker) {
	c.Globs("--coverage-modules", o.Only)
	c.Globs("--exclude-coverage", o.Except)
}

// Choice returns the modules as the steps take them.
func (o Measured) Choice() project.ModuleChoice {
	return project.ModuleChoice{Only: o.Only, Except: o.Except}
}

// CoverageGates can be set for the whole project, and in the config for each module.
type CoverageGates struct {
	MinLineCoverage   Percent `everyday:"" json:"minLineCoverage" placeholder:"PERCENT" help:"Fail when fewer of the lines are covered."`
	MinBranchCoverage Percent `json:"minBranchCoverage" placeholder:"PERCENT" help:"Fail when fewer of the branches are known to be covered."`
	MinPatchCoverage  Percent `everyday:"" json:"minPatchCoverage" placeholder:"PERCENT" help:"Fail when fewer of the changed lines are covered."`
	MaxCoverageDrop   Percent `json:"maxCoverageDrop" placeholder:"POINTS" help:"Fail when line coverage falls by more against the default branch."`
	MinMissedLines    int     `json:"minMissedLines" placeholder:"N" help:"Fail when more lines than this are not covered. 0 is off."`
}

// Check implements Checked.
func (o *CoverageGates) Check(c *Checker) { c.NotNegative("--min-missed-lines", o.MinMissedLines) }

// Rules returns the gates as the steps take them.
func (o CoverageGates) Rules() gate.Rules {
	return gate.Rules{
		MinLine:        o.MinLineCoverage.Value,
		MinBranch:      o.MinBranchCoverage.Value,
		MinPatch:       o.MinPatchCoverage.Value,
		MaxDrop:        o.MaxCoverageDrop.Value,
		MaxMissedLines: o.MinMissedLines,
	}
}

// Flakiness is what a flaky test does to the verdict.
type Flakiness struct {
	Fails bool `name:"fail-on-flaky" help:"Fail when a test passed only on a retry."`
}

// CoverageReport is the Markdown report of missed lines.
type CoverageReport struct {
	File string `name:"output-file" type:"path" placeholder:"FILE" sources:"input,env" help:"Where to write the Markdown report of missed lines. Except for merge, the default is .kmp-test-runner/reports/coverage/latest.md."`
}
