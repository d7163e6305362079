package pipeline

import (
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// hasSecrets reports whether the build is given a secret that a fork's pull request would not get.
// Every job has the runner's own tokens.
func hasSecrets(env proc.Env, redactor redact.Redactor, token string) bool {
	for name, value := range env {
		isRunners := strings.HasPrefix(name, "ACTIONS_") || value == token
		if !isRunners && redactor.String(value) != value {
			return true
		}
	}
	return false
}
