package device

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Auto stands for the only device that is attached.
const Auto = "auto"

// SDKRoot is the Android SDK's folder, or "".
func (m Machine) SDKRoot() string { return cmp.Or(m.Env["ANDROID_HOME"], m.Env["ANDROID_SDK_ROOT"]) }

// sdkTool finds a tool in its folder of the SDK, or on the PATH.
func (m Machine) sdkTool(dir, name string) (string, error) {
	if found := executable(filepath.Join(m.SDKRoot(), dir, name)); found != "" && m.SDKRoot() != "" {
		return found, nil
	}
	if found := lookPath(m.Env, name); found != "" {
		return found, nil
	}
	return "", result.Errorf(
		result.InstrumentedSetupFailed,
		"The Android SDK's %s was not found. Set ANDROID_HOME, and install the SDK's %s.",
		name,
		dir,
	)
}

// ADB returns nil when there is no adb that answers. It starts no server.
func (m Machine) ADB(ctx context.Context) *result.Tool {
	adb, err := m.sdkTool("platform-tools", "adb")
	if err != nil {
		return nil
	}
	said, err := m.output(ctx, adb, "version")
	if err != nil {
		return nil
	}
	first, _, _ := strings.Cut(string(said), "\n")
	return &result.Tool{
		Path:    adb,
		Version: strings.TrimSpace(strings.TrimPrefix(first, "Android Debug Bridge version")),
	}
}

// Android is a device that adb talks to.
type Android struct {
	*claim
	adb, serial string
}

// adbStates maps each serial that adb lists to its state, such as device, offline or unauthorized.
func (m Machine) adbStates(ctx context.Context, adb string) (map[string]string, error) {
	listing, err := m.output(ctx, adb, "devices")
	if err != nil {
		return nil, result.Errorf(
			result.InstrumentedSetupFailed,
			"adb could not list the devices: %v. Try adb kill-server.",
			err,
		)
	}
	states := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		if serial, state, found := strings.Cut(strings.TrimSpace(line), "\t"); found {
			states[serial] = state
		}
	}
	return states, nil
}

// Attached claims a device that is already there. It is never booted, changed or stopped.
func (m Machine) Attached(ctx context.Context, serial string) (*Android, error) {
	adb, err := m.sdkTool("platform-tools", "adb")
	if err != nil {
		return nil, err
	}
	m.sweep(ctx)
	states, err := m.adbStates(ctx, adb)
	if err != nil {
		return nil, err
	}
	serials := slices.Sorted(maps.Keys(states))
	if serial == Auto {
		serial = m.Env["ANDROID_SERIAL"]
	}
	if serial == "" && len(serials) > 1 {
		return nil, result.Errorf(
			result.MultipleADBDevices,
			"Several devices are attached: %s. Choose one with --device.",
			strings.Join(serials, ", "),
		)
	}
	if serial == "" && len(serials) == 1 {
		serial = serials[0]
	}
	switch state := states[serial]; state {
	case "device":
	case "":
		return nil, result.Errorf(
			result.InstrumentedSetupFailed,
			"No device %s is attached; adb lists: %s. Attach it, or start an emulator with --api-levels.",
			cmp.Or(serial, "at all"),
			cmp.Or(strings.Join(serials, ", "), "nothing"),
		)
	case "unauthorized", "authorizing":
		return nil, result.Errorf(
			result.DeviceUnauthorized,
			"%s has not allowed this computer. Accept the prompt on its screen.",
			serial,
		)
	default:
		return nil, result.Errorf(result.DeviceOffline, "%s is %s. Reconnect or restart it.", serial, state)
	}
	held, err := m.tryClaim(ctx, serial)
	if err != nil {
		return nil, err
	}
	if held == nil {
		return nil, result.Errorf(result.DeviceBusy,
			"Another kmp-test is using %s. Wait for it, or use another device.", serial)
	}
	return &Android{held, adb, serial}, nil
}

func (a *Android) call(ctx context.Context, args ...string) ([]byte, error) {
	return a.output(ctx, append([]string{a.adb, "-s", a.serial}, args...)...)
}

// says reports whether a call succeeds and prints something that starts with want.
func (a *Android) says(ctx context.Context, want string, args ...string) bool {
	out, err := a.call(ctx, args...)
	return err == nil && bytes.HasPrefix(bytes.TrimSpace(out), []byte(want))
}

// ID implements Device.
func (a *Android) ID() string { return a.serial }

// Boot only checks that the device is still there.
func (a *Android) Boot(ctx context.Context) error {
	if !a.Alive(ctx) {
		return result.Errorf(result.DeviceDied, "%s is gone or offline. Reconnect it, and run again.", a.serial)
	}
	return nil
}

// Alive implements Device.
func (a *Android) Alive(ctx context.Context) bool { return a.says(ctx, "device", "get-state") }

var startedTest = regexp.MustCompile(`started: (.+)\(([\w.$]+)\)`)

// RunningTest implements Device, from what AndroidJUnitRunner logs.
func (a *Android) RunningTest(ctx context.Context) string {
	log, _ := a.call(ctx, "logcat", "-d", "-s", "TestRunner") // a device that does not answer shows no progress
	all := startedTest.FindAllStringSubmatch(string(log), -1)
	if len(all) == 0 {
		return ""
	}
	return all[len(all)-1][2] + "#" + all[len(all)-1][1]
}

// Screenshot implements Device.
func (a *Android) Screenshot(ctx context.Context) ([]byte, error) {
	return a.call(ctx, "exec-out", "screencap", "-p")
}

// Log implements Device.
func (a *Android) Log(ctx context.Context) ([]byte, error) {
	return a.call(ctx, "logcat", "-d", "-t", "20000")
}

// Hierarchy implements Device.
func (a *Android) Hierarchy(ctx context.Context) ([]byte, error) {
	const end = "</hierarchy>"
	out, err := a.call(ctx, "exec-out", "uiautomator", "dump", "/dev/tty")
	if xml, _, found := bytes.Cut(out, []byte(end)); found { // a status line follows it
		return append(xml, end...), nil
	}
	return nil, cmp.Or(err, errors.New("uiautomator printed no hierarchy"))
}

// ClearData clears an app's data. The Android plugin may have uninstalled the app, which clears it too.
func (a *Android) ClearData(ctx context.Context, id string) {
	if applicationID.MatchString(id) { // the device's shell reads it
		_, _ = a.call(ctx, "shell", "pm", "clear", id)
	}
}

var applicationID = regexp.MustCompile(`^[\w.]+$`)
