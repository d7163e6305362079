// Command kmp-test tests Kotlin Multiplatform and Android Gradle projects from a terminal or any CI system.
package main

import (
	"os"

	"github.com/kmp-test-action/kmp-test-action/internal/cli"
)

func main() { os.Exit(cli.Main(cli.Process())) }
