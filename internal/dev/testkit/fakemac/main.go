// Command fakemac is the action, except that it claims to be on an Apple machine when it runs a macOS shard.
// Tests need it because under act every runner is Linux.
package main

import (
	"os"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/cli"
)

func main() {
	host := cli.Process()
	if strings.HasPrefix(os.Getenv("KMP_TEST_INPUT_SHARD"), "macos") {
		host.OS, host.Arch = "darwin", "arm64"
	}
	os.Exit(cli.ActionMain(host))
}
