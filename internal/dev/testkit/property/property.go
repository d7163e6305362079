// Package property runs property tests with a fixed seed, so that they give the same result on every run.
package property

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

// Check tries a property on this many generated inputs, and shrinks the first input that fails.
// To try others, set RAPID_SEED or RAPID_CHECKS. A test that calls Check must not run in parallel.
func Check(t *testing.T, inputs int, property func(*rapid.T)) {
	t.Helper()
	// The library takes its settings only from its flags, whose defaults come from those variables.
	if os.Getenv("RAPID_SEED") == "" {
		testkit.Must(t, flag.Set("rapid.seed", "1"))
	}
	if os.Getenv("RAPID_CHECKS") == "" {
		testkit.Must(t, flag.Set("rapid.checks", fmt.Sprint(inputs)))
	}
	testkit.Must(t, flag.Set("rapid.nofailfile", "true"))
	rapid.Check(t, property)
}
