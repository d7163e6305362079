// Command fakedevices is the stand-ins for the device tools as a program of their own.
package main

import (
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakedevices"
)

func main() { fakedevices.Main() }
