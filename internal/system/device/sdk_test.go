package device

import (
	"math"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestTheDiskIsCheckedBeforeTheEmulatorStarts(t *testing.T) {
	testkit.Must(t, checkDisk(t.TempDir(), 1))
	testkit.Equal(t, "code", result.Problems(checkDisk(t.TempDir(), math.MaxInt64))[0].Code, result.DiskFull)
}
