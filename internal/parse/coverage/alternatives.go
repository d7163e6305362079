package coverage

import "strings"

// Fit scores how well a report's lines match a source text. Each line that may hold code in the text adds one, and
// each line that cannot takes one away.
func Fit(lines Lines, text string) int {
	source := layout{lines: strings.Split(text, "\n")}
	fit := 0
	for _, line := range lines {
		switch source.likelihoodAt(int(line.Number)) {
		case impossible:
			fit--
		case likely, possible:
			fit++
		case unlikely:
		}
	}
	return fit
}

// Share divides a report's lines among source texts that all declare the same classes. Each line counts once, for the
// first text that can have code on it. If another text can too, the line is marked with a Doubt.
func Share(lines Lines, texts []string) []Lines {
	sources := make([][]string, len(texts))
	for i, text := range texts {
		sources[i] = strings.Split(text, "\n")
	}
	shares := make([]Lines, len(texts))
	for _, line := range lines {
		var holders []int
		for i, source := range sources {
			if number := int(line.Number); number >= 1 && number <= len(source) && MayHoldCode(source[number-1]) {
				holders = append(holders, i)
			}
		}
		if len(holders) == 0 {
			holders = []int{0}
		}
		if len(holders) > 1 && line.Covered {
			line.Doubt = MayBeMissed
		}
		shares[holders[0]] = append(shares[holders[0]], line)
		for _, other := range holders[1:] {
			shares[other] = append(shares[other], Line{Number: line.Number, Doubt: Uncounted})
		}
	}
	return shares
}
