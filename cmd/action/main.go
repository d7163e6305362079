// Command action is what action.yml starts. It takes the command and its options from the action's inputs.
package main

import (
	"os"

	"github.com/kmp-test-action/kmp-test-action/internal/cli"
)

func main() { os.Exit(cli.ActionMain(cli.Process())) }
