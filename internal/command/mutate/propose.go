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
func Propose(source coverage.Source, text string) []Mutation {
	var mutations []Mutation
	lineStart, number := 0, 0
	for code := range strings.Lines(outline.Code(source.Path, text)) {
		number++
		if isChangedAndCovered(source, number) {
			if word, column := firstOperator(code); word != "" {
				mutations = append(mutations, Mutation{
					Label:   word + " to " + opposite(word),
					File:    source.Path,
					Line:    number,
					Find:    word,
					Replace: opposite(word),
					at:      lineStart + column,
				})
			}
		}
		lineStart += len(code)
	}
	return mutations
}

func isChangedAndCovered(source coverage.Source, number int) bool {
	measured := source.Lines.Between(number, number)
	return len(measured) > 0 && measured[0].Covered && source.ChangedBetween(number, number)
}

// firstOperator returns the first operator in a line that has an opposite, and where it starts. Without one it is "".
func firstOperator(code string) (word string, column int) {
	for _, span := range operator.FindAllStringIndex(code, -1) {
		found := code[span[0]:span[1]]
		word := strings.TrimSpace(found)
		if word[0] == '+' && strings.Contains(code, `"`) { // strings cannot be subtracted
			continue
		}
		return word, span[0] + strings.Index(found, word)
	}
	return "", 0
}
