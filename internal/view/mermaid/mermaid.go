// Package mermaid draws a build's modules as a Mermaid flowchart.
package mermaid

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

var unsafeInLabel = regexp.MustCompile(`[^\pL\pN_:. -]`)

// label writes each character that Mermaid could interpret as its numeric code.
func label(name string) string {
	return unsafeInLabel.ReplaceAllStringFunc(name, func(char string) string {
		return fmt.Sprintf("#%d;", []rune(char)[0])
	})
}

// Render draws the dependencies among the given modules.
func Render(modules []result.DescribedModule) string {
	var chart strings.Builder
	chart.WriteString("flowchart TD\n")
	nodes := map[string]int{}
	for i, module := range modules {
		nodes[module.Name] = i
		fmt.Fprintf(&chart, "    m%d[\"%s\"]\n", i, label(module.Name))
	}
	for i, module := range modules {
		for _, name := range module.DependsOn {
			if needed, shown := nodes[name]; shown {
				fmt.Fprintf(&chart, "    m%d --> m%d\n", i, needed)
			}
		}
	}
	return chart.String()
}
