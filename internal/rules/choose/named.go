package choose

import (
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

func selectNamed(repo *repository, legs []candidate, named map[string][]string) map[string]Selection {
	selections := map[string]Selection{}
	for _, leg := range legs {
		names, isNamed := named[leg.Task]
		if !isNamed {
			continue
		}
		var tests []planfile.Test
		if len(names) > 0 && leg.IsTestTask() {
			declared := repo.sourcesIn(leg.written).tests()
			for _, name := range names {
				tests = append(tests, askFor(name, declared)...)
			}
		}
		selections[leg.Task] = Selection{Tests: withoutRepeats(tests)}
	}
	return selections
}

// askFor turns a name from a result into what Gradle can be asked for.
// A display name is no method, so its whole class runs.
func askFor(name string, declared []declaredTest) []planfile.Test {
	var byMethod, byClass []planfile.Test
	longest := 0
	for _, known := range declared {
		rest, inClass := strings.CutPrefix(name, known.className()+".")
		if !inClass {
			continue
		}
		m := match{declaredTest: known, sure: true}
		if known.method != "" && (rest == known.method || junit.Method(rest) == known.method) {
			byMethod = append(byMethod, m.asked()...)
			continue
		}
		if len(known.class) > longest {
			byClass, longest = nil, len(known.class)
		}
		if len(known.class) == longest {
			m.byClassOnly = true
			byClass = append(byClass, m.asked()...)
		}
	}
	switch {
	case len(byMethod) > 0:
		return byMethod
	case len(byClass) > 0:
		return byClass
	}
	// The class is not in the sources. It may be generated.
	cut := max(0, strings.LastIndexByte(name, '.'))
	return []planfile.Test{{Class: name[:cut], Method: strings.TrimPrefix(name[cut:], "."), Unsure: true}}
}
