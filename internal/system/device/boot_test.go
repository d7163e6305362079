//go:build linux

package device

import (
	"cmp"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func claimEmulator(t *testing.T, machine Machine, spec EmulatorSpec) *Emulator {
	spec.API = cmp.Or(spec.API, "34")
	spec.Dir = cmp.Or(spec.Dir, filepath.Join(t.TempDir(), "api"))
	if err := checkDisk(t.TempDir(), neededBytes); err != nil {
		t.Skip(err)
	}
	emulator, err := machine.Emulator(t.Context(), spec)
	Must(t, err)
	t.Cleanup(func() { emulator.Release(t.Context()) })
	return emulator
}

func TestAnEmulatorIsInstalledBootedAndRemoved(t *testing.T) {
	t.Parallel()
	machine, lab := newMachine(t)
	emulator := claimEmulator(t, machine, EmulatorSpec{Image: "aosp_atd"})
	Must(t, emulator.Boot(t.Context()))
	Equal(t, "it is alive", emulator.Alive(t.Context()), true)
	Equal(t, "installs", lab.Calls("sdkmanager --install system-images;android-34;aosp_atd;x86_64"), 1)
	Equal(t, "animations switched off", lab.Calls("adb .*_scale 0.0"), 3)

	emulator.Release(t.Context())
	Equal(t, "it is alive after its release", emulator.Alive(t.Context()), false)
	Equal(t, "its virtual device is left", isThere(emulator.Dir), false)
}

func TestAKeptEmulatorBootsFromItsSnapshotNextTime(t *testing.T) {
	t.Parallel()
	machine, lab := newMachine(t)
	spec := EmulatorSpec{Dir: lab.Path("snapshots/api-34"), Keep: true}
	for range 2 {
		emulator := claimEmulator(t, machine, spec)
		Must(t, emulator.Boot(t.Context()))
		emulator.Release(t.Context())
	}
	Equal(t, "devices created", lab.Calls("avdmanager"), 1)
	Equal(t, "boots from a snapshot", lab.Calls("emulator .* -snapshot "), 1)
}

func TestAnEmulatorThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault   string
		level   project.APILevel
		atADesk bool
		code    result.Code
		says    string
	}{
		"without KVM":      {fault: "no-kvm", code: result.KVMUnavailable, says: "/dev/kvm is not found"},
		"on a full disk":   {fault: "disk-full", code: result.DiskFull, says: "Not enough space"},
		"an unknown level": {level: "99", code: result.InstrumentedSetupFailed, says: "android-99"},
		"with no licence":  {atADesk: true, code: result.InstrumentedSetupFailed, says: "sdkmanager --licenses"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			machine, _ := newMachine(t, c.fault)
			if c.atADesk {
				delete(machine.Env, "CI")
			}
			err := claimEmulator(t, machine, EmulatorSpec{API: c.level}).Boot(t.Context())
			Equal(t, "code", codeOf(err), c.code)
			Contains(t, fmt.Sprint(err), c.says)
		})
	}
}

func TestABootWhoseTimeIsUpTellsOfflineFromSlow(t *testing.T) {
	t.Parallel()
	for state, want := range map[string]result.Code{
		"offline": result.DeviceOffline,
		"booting": result.DeviceBootFailed,
	} {
		machine, lab := newMachine(t)
		machine.BootLimit = 0
		emulator := claimEmulator(t, machine, EmulatorSpec{})
		lab.SetState(emulator.ID(), state)
		Equal(t, "code while "+state, codeOf(emulator.awaitBoot(t.Context(), lab.Path("no.log"))), want)
	}
}

func TestABootWhoseTimeIsUpGetsOneMoreTryOnANewDevice(t *testing.T) {
	t.Parallel()
	machine, lab := newMachine(t, "never-boots")
	machine.BootLimit = 0
	err := claimEmulator(t, machine, EmulatorSpec{}).Boot(t.Context())
	Contains(t, fmt.Sprint(err), "twice")
	Equal(t, "devices created", lab.Calls("avdmanager"), 2)
}

func TestAnEmulatorTakesNoSerialThatIsListedOrClaimed(t *testing.T) {
	t.Parallel()
	machine, lab := newMachine(t)
	lab.SetState("emulator-5554", "device")
	first, second := claimEmulator(t, machine, EmulatorSpec{}), claimEmulator(t, machine, EmulatorSpec{})
	Equal(t, "different serials", len(sets.Of("emulator-5554", first.ID(), second.ID())), 3)
}

func TestKVMIsOpenedOnlyOnGitHubsOwnRunners(t *testing.T) {
	for runner, want := range map[string]int{"github-hosted": 1, "self-hosted": 0} {
		machine, lab := newMachine(t)
		writeProgram(lab, "sudo", `echo "sudo $*" >>"$FAKE_DEVICES/calls"`)
		machine.Env["RUNNER_ENVIRONMENT"] = runner
		machine.OpenKVM(t.Context())
		Equal(t, "calls on a runner that is "+runner, lab.Calls("sudo -n chmod 0666 /dev/kvm"), want)
	}
}
