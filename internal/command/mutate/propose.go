package mutate

import (
	"regexp"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/outline"
)

// Operators have spaces around them, which tells < and > from a type's brackets.
var operator = regexp.MustCompile(` (==|!=|<=|>=|<|>|&&|\|\||\+=|-=|[-+*/]) |\b(true|false)\b`)

func opposite(found string) string {
	return map[string]string{
		"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">", "&&": "||", "||": "&&",
		"+": "-", "-": "+", "+=": "-=", "-=": "+=", "*": "/", "/": "*", "true": "false", "false": "true",
	}[found]
}

// Propose gives each changed line that a test covers one mutation: the opposite of its first operator.
func Propose(source coverage.Source, text string) (mutations []Mutation) {
	at, number := 0, 0
	for code := range strings.Lines(outline.Code(source.Path, text)) {
		number, at = number+1, at+len(code)
		if line := source.Lines.Between(
			number,
			number,
		); len(line) == 0 || !line[0].Covered ||
			!source.ChangedBetween(number, number) {
			continue
		}
		for _, span := range operator.FindAllStringIndex(code, -1) {
			found := code[span[0]:span[1]]
			word := strings.TrimSpace(found)
			if word[0] == '+' && strings.Contains(code, `"`) { // strings cannot be subtracted
				continue
			}
			mutations = append(mutations, Mutation{
				Label: word + " to " + opposite(
					word,
				),
				File:    source.Path,
				Line:    number,
				Find:    word,
				Replace: opposite(word),
				at:      at - len(code) + span[0] + strings.Index(found, word),
			})
			break
		}
	}
	return mutations
}
