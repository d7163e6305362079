package tally

import (
	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

// Suites lists every test, under the name that it has on all targets.
func Suites(modules []*collect.Module, mask redact.Redactor) []junit.Suite {
	var suites []junit.Suite
	for _, module := range modules {
		for _, leg := range module.Legs {
			suite := junit.Suite{Module: module.Name(), Task: leg.Task, Cases: make([]junit.Case, len(leg.Cases))}
			for i, c := range leg.Cases {
				suite.Cases[i] = masked(c, leg.Task, mask)
			}
			suites = append(suites, suite)
		}
	}
	return suites
}

func masked(c junit.Case, task string, mask redact.Redactor) junit.Case {
	id := c.ID(task)
	c.Class = mask.Class(id.Class)
	c.Name = mask.TestName(id.Name)
	if c.Failure != nil {
		c.Failure = &junit.Failure{
			Type:    mask.String(c.Failure.Type),
			Message: mask.String(c.Failure.Message),
			Trace:   mask.String(c.Failure.Trace),
		}
	}
	return c
}
