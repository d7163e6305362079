package device

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// An emulator takes an even port for its console, and the next for adb.
const firstPort, lastPort = 5554, 5682

const (
	avdName      = "kmp-test"
	snapshotName = "kmp-test-booted"
)

// EmulatorSpec is the emulator that a run wants.
type EmulatorSpec struct {
	API project.APILevel
	// Image is the system image's tag, such as google_apis.
	Image string
	// Dir holds the virtual device. With Keep, it stays there with a snapshot, for a quicker boot next time.
	Dir  string
	Keep bool
}

// checkDir refuses a folder of the cache that holds somebody else's files, since a new virtual device empties it.
func (s EmulatorSpec) checkDir() error {
	if !s.Keep || store.IsOwnDir(s.Dir) {
		return nil
	}
	entries, err := os.ReadDir(s.Dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil
	}
	return result.Errorf(result.NotOverwritten,
		"%s is already there, and kmp-test did not make it. Move it away, or name another --device-cache.", s.Dir)
}

// Emulator is an emulator of our own.
type Emulator struct {
	Android
	EmulatorSpec
	port   int
	marker string
	// exited is closed when the emulator's process ends, and stop ends it.
	exited chan struct{}
	stop   context.CancelFunc
}

// Emulator claims a port for an emulator, which Boot then creates.
func (m Machine) Emulator(ctx context.Context, spec EmulatorSpec) (*Emulator, error) {
	if err := spec.checkDir(); err != nil {
		return nil, err
	}
	adb, err := m.sdkTool("platform-tools", "adb")
	if err != nil {
		return nil, err
	}
	m.sweep(ctx)
	listed, err := m.adbStates(ctx, adb) // also starts adb's server, outside the emulator's process group
	if err != nil {
		return nil, err
	}
	for port := firstPort; port <= lastPort; port += 2 {
		serial := fmt.Sprint("emulator-", port)
		held, err := m.tryClaim(ctx, serial)
		if err != nil {
			return nil, err
		}
		if held == nil {
			continue
		}
		if listed[serial] != "" || !portIsFree(port) || !portIsFree(port+1) {
			held.Release(ctx)
			continue
		}
		if !spec.Keep {
			spec.Dir = filepath.Join(filepath.Dir(spec.Dir), serial) // goes with the claim, whoever removes it
		}
		e := &Emulator{
			Android:      Android{held, adb, serial},
			EmulatorSpec: spec,
			port:         port,
			marker:       "kmp-test-" + rand.Text(),
			stop:         func() {},
		}
		e.Env = m.Env.With(proc.Env{"ANDROID_AVD_HOME": spec.Dir})
		return e, e.note(created{Marker: e.marker, Dir: spec.Dir})
	}
	return nil, result.Errorf(
		result.DeviceBusy,
		"Every emulator port from %d to %d is taken. Stop some emulators.",
		firstPort,
		lastPort,
	)
}

func portIsFree(port int) bool {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	return err == nil && listener.Close() == nil
}

func (e *Emulator) snapshotDir() string {
	return filepath.Join(e.Dir, avdName+".avd", "snapshots", snapshotName)
}

// Boot implements Device. An emulator that hangs or stays offline gets a second try, from a new virtual device.
func (e *Emulator) Boot(ctx context.Context) error {
	binary, err := e.install(ctx)
	if err != nil {
		return err
	}
	_, noSnapshot := os.Stat(e.snapshotDir())
	fromSnapshot := noSnapshot == nil && e.exited == nil
	err = e.bootOnce(ctx, binary, fromSnapshot)
	var problem *result.Problem
	if errors.As(err, &problem) && ctx.Err() == nil &&
		(problem.Code == result.DeviceBootFailed || problem.Code == result.DeviceOffline) {
		err = e.bootOnce(ctx, binary, false)
	}
	return err
}

func (e *Emulator) bootOnce(ctx context.Context, binary string, fromSnapshot bool) error {
	e.end()
	args := []string{
		binary, "-avd", avdName, "-port", strconv.Itoa(e.port),
		"-no-window", "-no-audio", "-no-boot-anim", "-no-snapshot-save",
		"-gpu", "swiftshader_indirect", "-prop", "qemu.owner=" + e.marker,
	}
	if fromSnapshot {
		args = append(args, "-snapshot", snapshotName)
	} else if err := e.create(ctx); err != nil {
		return err
	}
	// A file and not a pipe, which the emulator's crash handler would hold open after it has gone.
	log, err := os.Create(filepath.Join(e.Dir, "emulator.log"))
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	exited := make(chan struct{})
	e.stop, e.exited = stop, exited
	go func() {
		defer close(exited)
		defer log.Close()
		command := proc.Command{Args: args, Env: e.Env.With(proc.Env{"KMP_TEST_EMULATOR": e.marker})}
		if _, err := command.Run(running, log); err != nil {
			fmt.Fprintln(log, "FATAL |", err)
		}
	}()
	if err := e.awaitBoot(ctx, log.Name()); err != nil {
		return err
	}
	return e.prepare(ctx, fromSnapshot)
}

// hasBooted asks the package manager too, since an install fails until that answers.
func (e *Emulator) hasBooted(ctx context.Context) bool {
	return e.says(ctx, "1", "shell", "getprop", "sys.boot_completed") &&
		e.says(ctx, "package:", "shell", "pm", "path", "android")
}

func (e *Emulator) awaitBoot(ctx context.Context, logPath string) error {
	waiting, cancel := context.WithTimeout(ctx, e.BootLimit)
	defer cancel()
	for !e.hasBooted(waiting) {
		log, _ := os.ReadFile(logPath) // it was just created
		if _, fatal, found := strings.Cut(string(log), "FATAL"); found {
			return startFailure(fatal)
		}
		select {
		case <-e.exited:
			log, _ = os.ReadFile(logPath)
			return startFailure(string(log))
		case <-waiting.Done():
			return e.whyNotBooted(ctx)
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// whyNotBooted explains a boot whose time is up.
func (e *Emulator) whyNotBooted(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if states, _ := e.adbStates(ctx, e.adb); states[e.serial] == "offline" {
		return result.Errorf(result.DeviceOffline,
			"The emulator for API %s stayed offline for %s, twice. Try another --system-image, or a larger runner.",
			e.API, e.BootLimit)
	}
	return result.Errorf(result.DeviceBootFailed,
		"The emulator for API %s did not boot within %s, twice. Raise --stall-timeout, or use a larger runner.",
		e.API, e.BootLimit)
}

func startFailure(log string) error {
	said := strings.ToValidUTF8(strings.Trim(log[max(0, len(log)-1000):], " |\r\n"), "")
	if strings.Contains(log, "Not enough space") {
		return result.Errorf(
			result.DiskFull,
			"The emulator has no room for its data. Free some disk space before this step. It said: %s",
			said,
		)
	}
	return result.Errorf(
		result.DeviceBootFailed,
		"The emulator ended before it had booted. It said: %s",
		cmp.Or(said, "nothing."),
	)
}

// prepare unlocks the screen and turns animations off, which make UI tests flaky.
func (e *Emulator) prepare(ctx context.Context, fromSnapshot bool) error {
	steps := [][]string{{"shell", "input", "keyevent", "82"}}
	for _, scale := range []string{"window_animation_scale", "transition_animation_scale", "animator_duration_scale"} {
		steps = append(steps, []string{"shell", "settings", "put", "global", scale, "0.0"})
	}
	for _, step := range steps {
		if _, err := e.call(ctx, step...); err != nil {
			return result.Errorf(
				result.DeviceBootFailed,
				"The emulator booted and then refused %q: %v",
				strings.Join(step, " "),
				err,
			)
		}
	}
	// Without a snapshot the device is deleted as usual, and the next run only boots more slowly.
	if e.Keep && (fromSnapshot || e.says(ctx, "OK", "emu", "avd", "snapshot", "save", snapshotName)) {
		return e.note(created{Marker: e.marker})
	}
	return nil
}

func (e *Emulator) create(ctx context.Context) error {
	manager, err := e.sdkTool("cmdline-tools/latest/bin", "avdmanager")
	if err != nil {
		return err
	}
	if err := e.emptyDir(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	command := proc.Command{
		Args:  []string{manager, "create", "avd", "--force", "--name", avdName, "--package", e.imagePackage()},
		Env:   e.Env,
		Input: "no\n", // It asks whether to make a custom hardware profile.
	}
	if _, err := command.Output(ctx); err != nil {
		return result.Errorf(result.InstrumentedSetupFailed, "avdmanager could not create the emulator: %v", err)
	}
	return addHardware(filepath.Join(e.Dir, avdName+".avd", "config.ini"))
}

// emptyDir makes room for a new virtual device.
func (e *Emulator) emptyDir() error {
	// The first check can be long ago, since the system image is installed in between.
	if err := e.checkDir(); err != nil {
		return err
	}
	if err := e.note(created{Marker: e.marker, Dir: e.Dir}); err != nil {
		return err
	}
	if err := os.RemoveAll(e.Dir); err != nil {
		return err
	}
	if err := store.Claim(e.Dir); err != nil {
		return err
	}
	return checkDisk(e.Dir, neededBytes)
}

func addHardware(config string) error {
	settings, err := os.ReadFile(config)
	if err != nil {
		return result.Errorf(result.InstrumentedSetupFailed,
			"avdmanager left no settings for the emulator: %v. Update the SDK's cmdline-tools.", err)
	}
	return os.WriteFile(config, append(settings, "\nhw.cpu.ncore=2\nhw.ramSize=2048\n"...), 0o644)
}

// Alive implements Device.
func (e *Emulator) Alive(ctx context.Context) bool {
	select {
	case <-e.exited:
		return false
	default:
		return e.Android.Alive(ctx)
	}
}

func (e *Emulator) end() {
	e.stop()
	endMarked(e.marker)
	if e.exited != nil {
		<-e.exited
	}
}

// Release implements Device.
func (e *Emulator) Release(ctx context.Context) {
	e.end()
	e.claim.Release(ctx)
}
