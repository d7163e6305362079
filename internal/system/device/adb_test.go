//go:build linux

package device

import (
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakedevices"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestAnAttachedDeviceThatCannotBeUsedHasItsOwnCode(t *testing.T) {
	t.Parallel()
	machine, lab := newMachine(t)
	lab.SetState("phone", "device")
	lab.SetState("asleep", "offline")
	lab.SetState("locked", "unauthorized")
	for serial, want := range map[string]result.Code{
		Auto:     result.MultipleADBDevices,
		"asleep": result.DeviceOffline,
		"locked": result.DeviceUnauthorized,
		"absent": result.InstrumentedSetupFailed,
	} {
		_, err := machine.Attached(t.Context(), serial)
		Equal(t, "code for "+serial, codeOf(err), want)
	}
}

func TestWithNoDeviceAttachedTheErrorPointsToEmulators(t *testing.T) {
	t.Parallel()
	machine, _ := newMachine(t)
	_, err := machine.Attached(t.Context(), Auto)
	Equal(t, "code", codeOf(err), result.InstrumentedSetupFailed)
	Contains(t, err.Error(), "--api-levels")
}

func TestWithoutAnSDKTheErrorNamesItsVariable(t *testing.T) {
	_, err := Machine{}.Attached(t.Context(), Auto)
	Equal(t, "code", codeOf(err), result.InstrumentedSetupFailed)
	Contains(t, err.Error(), "ANDROID_HOME")
}

// attachedPhone claims the machine's only device.
func attachedPhone(t *testing.T) (*Android, fakedevices.Lab) {
	machine, lab := newMachine(t)
	lab.SetState("phone", "device")
	phone, err := machine.Attached(t.Context(), Auto)
	Must(t, err)
	t.Cleanup(func() { phone.Release(t.Context()) })
	return phone, lab
}

// It is not parallel, since a child that another test starts would hold the lock for a moment.
func TestOneRunAtATimeHasAnAttachedDevice(t *testing.T) {
	phone, _ := attachedPhone(t)
	_, err := phone.Attached(t.Context(), "phone")
	Equal(t, "code while it is claimed", codeOf(err), result.DeviceBusy)

	phone.Release(t.Context())
	next, err := phone.Attached(t.Context(), "phone")
	Must(t, err)
	next.Release(t.Context())
}

func TestAnAttachedDeviceThatWentOfflineHasDied(t *testing.T) {
	t.Parallel()
	phone, lab := attachedPhone(t)
	Must(t, phone.Boot(t.Context()))
	lab.SetState("phone", "offline")
	Equal(t, "code", codeOf(phone.Boot(t.Context())), result.DeviceDied)
}

func TestTheRunningTestIsTheLastThatTheRunnerLogged(t *testing.T) {
	t.Parallel()
	phone, lab := attachedPhone(t)
	Equal(t, "before any test", phone.RunningTest(t.Context()), "")
	lab.Write(
		"android/phone/log",
		"I TestRunner: started: opens(a.HomeTest)\nI TestRunner: started: pays(a.CartTest)\n",
	)
	Equal(t, "after two", phone.RunningTest(t.Context()), "a.CartTest#pays")
}

func TestTheHierarchyIsXMLWithoutTheStatusLine(t *testing.T) {
	t.Parallel()
	phone, _ := attachedPhone(t)
	views, err := phone.Hierarchy(t.Context())
	Must(t, err)
	Equal(t, "it ends with its root element", strings.HasSuffix(string(views), "</hierarchy>"), true)
}

func TestOnlyAnApplicationIDReachesTheDevicesShell(t *testing.T) {
	t.Parallel()
	phone, lab := attachedPhone(t)
	phone.ClearData(t.Context(), "demo.app")
	phone.ClearData(t.Context(), "demo app")
	Equal(t, "calls that clear data", lab.Calls("adb .* pm clear"), 1)
}
