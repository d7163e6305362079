package device

import (
	"os"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// cachedEmulator keeps its virtual device in the folder's api-34. It has no SDK, so it can start nothing.
func cachedEmulator(t *testing.T, cache Dir) *Emulator {
	machine := Machine{Env: proc.Env{"XDG_CACHE_HOME": t.TempDir()}}
	held, err := machine.tryClaim(t.Context(), "emulator")
	Must(t, err)
	t.Cleanup(func() { Must(t, held.lock.Close()) })
	spec := EmulatorSpec{API: "34", Dir: cache.Path("api-34"), Keep: true}
	return &Emulator{Android: Android{claim: held}, EmulatorSpec: spec}
}

func codeOf(err error) result.Code {
	if err == nil {
		return ""
	}
	return result.Problems(err)[0].Code
}

func TestAUsersFolderInTheDeviceCacheIsKept(t *testing.T) {
	cache := NewDir(t, map[string]string{"api-34/notes.txt": "mine"})
	e := cachedEmulator(t, cache)
	_, err := e.Emulator(t.Context(), e.EmulatorSpec)
	Equal(t, "when the emulator is claimed", codeOf(err), result.NotOverwritten)
	Equal(t, "when it is created", codeOf(e.emptyDir()), result.NotOverwritten)
	Equal(t, "the user's file", cache.Read("api-34/notes.txt"), "mine")
}

func TestOurOwnFolderInTheDeviceCacheIsEmptied(t *testing.T) {
	cache := NewDir(t, map[string]string{"api-34/old.img": ""})
	Must(t, store.Claim(cache.Path("api-34")))
	if err := cachedEmulator(t, cache).emptyDir(); codeOf(err) != result.DiskFull {
		Must(t, err)
	}
	_, err := os.Stat(cache.Path("api-34/old.img"))
	Equal(t, "the old image is gone", os.IsNotExist(err), true)
	Equal(t, "the folder is still ours", store.IsOwnDir(cache.Path("api-34")), true)
}

func TestAnEmptyFolderInTheDeviceCacheIsUsed(t *testing.T) {
	Must(t, EmulatorSpec{Dir: t.TempDir(), Keep: true}.checkDir())
}

func TestSettingsThatCannotBeReadAreNotWritten(t *testing.T) {
	config := NewDir(t, nil).Path("config.ini")
	Equal(t, "code", codeOf(addHardware(config)), result.InstrumentedSetupFailed)
	_, err := os.Stat(config)
	Equal(t, "there is no such file", os.IsNotExist(err), true)
}
