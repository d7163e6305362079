package replay

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
)

// product is the kmp-test binary, with the user's flags.
type product struct {
	binary, digest string
	// takes holds each command's flags.
	takes map[string]sets.Set
	// flags holds each of the user's flags with its value.
	flags [][]string
}

func openProduct(ctx context.Context, binary string, flags []string) (product, error) {
	content, err := os.ReadFile(binary)
	if err != nil {
		return product{}, err
	}
	p := product{
		binary: binary,
		digest: fmt.Sprintf("%x", sha256.Sum256(content)),
		takes:  map[string]sets.Set{},
		flags:  groupFlags(flags),
	}
	known := sets.Set{}
	for _, command := range []string{"parallel", "plan", "run", "merge"} {
		help, err := output(ctx, "", nil, binary, command, "--help-all")
		if err != nil {
			return product{}, err
		}
		p.takes[command] = flagsInHelp(help)
		known.Add(p.takes[command].Sorted()...)
	}
	for _, flag := range p.flags {
		if !known[flagName(flag)] {
			return product{}, fmt.Errorf("FLAGS: none of parallel, plan, run and merge takes %s", flagName(flag))
		}
	}
	return p, nil
}

var helpEntry = regexp.MustCompile(`(?m)^ {1,6}(?:-\w, )?(--[\w-]+)`)

func flagsInHelp(help string) sets.Set {
	flags := sets.Set{}
	for _, match := range helpEntry.FindAllStringSubmatch(help, -1) {
		flags.Add(match[1])
	}
	return flags
}

// groupFlags puts each flag together with the values that follow it.
func groupFlags(words []string) [][]string {
	var flags [][]string
	for _, word := range words {
		if len(flags) == 0 || strings.HasPrefix(word, "--") {
			flags = append(flags, nil)
		}
		last := len(flags) - 1
		flags[last] = append(flags[last], word)
	}
	return flags
}

func flagName(flag []string) string {
	name, _, _ := strings.Cut(flag[0], "=")
	return name
}

// commandLine adds those of the user's flags that the command takes, as the workflow does with its inputs.
func (p product) commandLine(command string, args ...string) []string {
	line := slices.Concat([]string{p.binary, command}, args)
	for _, flag := range p.flags {
		if p.takes[command][flagName(flag)] {
			line = append(line, flag...)
		}
	}
	return line
}
