package run

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/device"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

const androidKind = "android"

// devices is a shard's Android device or its simulators. They boot while Gradle compiles, and the
// init script holds their test tasks back until the gate file says how that ended.
type devices struct {
	machine   device.Machine
	execution planfile.Execution
	folder    *folder
	javaHome  string
	// cache keeps emulators' snapshots, and is "" for none.
	cache string
	gate  string
	// byKind is keyed by android, ios, tvos or watchos.
	byKind map[string]device.Device
	// allLegsNeedOne is set when every leg that runs needs a device.
	allLegsNeedOne bool
	// env and args are for Gradle.
	env  proc.Env
	args []string

	mu         sync.Mutex
	booted     chan struct{}
	stopBoot   context.CancelFunc
	bootFailed error
}

func newDevices(request Request, folder *folder) *devices {
	build := request.Build
	return &devices{
		machine:   device.Machine{Env: build.Env, Host: build.Host, BootLimit: stallLimit(request.Execution)},
		execution: request.Execution,
		folder:    folder,
		javaHome:  build.JavaHome(),
		cache:     request.DeviceCache,
		gate:      build.Workspace.StatePath("device-gate"),
		byKind:    map[string]device.Device{},
		env:       proc.Env{},
	}
}

// kindOf is "" for a leg that needs no device of ours.
func kindOf(l *leg) string {
	switch {
	case l.CompileOnly:
		return ""
	case l.OnConnectedDevice():
		return androidKind
	case l.OnSimulator():
		return l.Family()
	}
	return ""
}

func (d *devices) of(l *leg) device.Device { return d.byKind[kindOf(l)] }

// start claims what the legs need and starts booting it. It returns the legs that can run.
func (d *devices) start(ctx context.Context, waiting legs) legs {
	refused := map[string]bool{}
	reported := sets.Set{}
	runnable := waiting.where(func(l *leg) bool {
		need := cmp.Or(kindOf(l), string(l.Host()))
		if _, tried := refused[need]; tried && need != "" {
			return !refused[need]
		}
		err := d.provide(ctx, l)
		refused[need] = err != nil
		if err != nil && !reported[err.Error()] {
			reported[err.Error()] = true
			d.folder.fail(err)
		}
		return err == nil
	})
	d.allLegsNeedOne = !slices.ContainsFunc(runnable, func(l *leg) bool { return kindOf(l) == "" })
	if len(d.byKind) > 0 {
		d.env["KMP_TEST_DEVICE_GATE"] = d.gate
		d.boot(ctx)
	}
	return runnable
}

// provide makes ready what a leg needs besides Gradle.
func (d *devices) provide(ctx context.Context, l *leg) error {
	switch {
	case l.Browser && d.env["CHROME_BIN"] == "":
		chrome, err := d.machine.ChromeForKarma(d.folder.workspace.StatePath("chrome"))
		d.env = d.env.With(chrome)
		return err
	case l.Device == project.ManagedDevice && d.args == nil:
		d.machine.OpenKVM(ctx)
		d.args = []string{"-Pandroid.testoptions.manageddevices.emulator.gpu=swiftshader_indirect"}
	case l.Host() != project.AnyHost:
		if err := d.machine.CheckJDK(d.javaHome); err != nil {
			return err
		}
	}
	kind := kindOf(l)
	if kind == "" {
		return nil
	}
	claimed, err := d.claim(ctx, l)
	if err != nil {
		return err
	}
	d.byKind[kind] = claimed
	if kind == androidKind {
		d.env["ANDROID_SERIAL"] = claimed.ID()
	}
	return nil
}

func (d *devices) claim(ctx context.Context, l *leg) (device.Device, error) {
	switch {
	case l.OnSimulator():
		return d.machine.Simulator(ctx, l.Family(), d.execution.Simulators)
	case l.Device == project.AttachedDevice:
		return d.machine.Attached(ctx, cmp.Or(d.execution.Serial, device.Auto))
	}
	spec := device.EmulatorSpec{API: l.Device.APILevel(), Image: d.execution.SystemImage, Keep: d.cache != ""}
	spec.Dir = filepath.Join(
		cmp.Or(d.cache, d.folder.workspace.StatePath("emulators")),
		store.SafeName(string(l.Device)+spec.Image),
	)
	return d.machine.Emulator(ctx, spec)
}

func (d *devices) optionsFor(l *leg) []string {
	if claimed := d.of(l); claimed != nil && l.OnSimulator() {
		return []string{"--device", claimed.ID()}
	}
	return nil
}

// boot boots in the background.
func (d *devices) boot(ctx context.Context) {
	_ = os.Remove(d.gate) // there may be none
	booted := make(chan struct{})
	ctx, stop := context.WithCancel(ctx)
	d.booted, d.stopBoot = booted, stop
	go func() {
		defer close(booted)
		var err error
		for _, claimed := range d.byKind {
			if err == nil {
				err = claimed.Boot(ctx)
			}
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		if err == nil {
			err = store.Write(d.gate, []byte("ready"))
		}
		if err != nil {
			_ = store.Write(d.gate, []byte("failed")) // Gradle stops waiting by itself too
		}
		if ctx.Err() == nil {
			d.bootFailed = err
		}
	}()
}

func (d *devices) booting() bool {
	select {
	case <-d.booted:
		return false
	default:
		return d.booted != nil
	}
}

func (d *devices) failure() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.bootFailed
}

func (d *devices) allFailed() bool { return d.allLegsNeedOne && d.failure() != nil }

func (d *devices) failedFor(l *leg) bool {
	return kindOf(l) != "" && (d.of(l) == nil || d.failure() != nil)
}

func (d *devices) release(ctx context.Context) {
	if d.booted != nil {
		d.stopBoot()
		<-d.booted
	}
	for _, claimed := range d.byKind {
		claimed.Release(ctx)
	}
}

// takeLost returns the legs that failed on a device which is now gone, and drops their results.
// Those say nothing about the tests.
func (d *devices) takeLost(ctx context.Context, all legs) legs {
	lost := all.where(func(l *leg) bool {
		stalled := l.record.Interrupted != nil && l.record.Interrupted.Stalled
		return d.of(l) != nil && l.record.Outcome == shardfile.Failed && !stalled && !d.of(l).Alive(ctx)
	})
	for _, l := range lost {
		l.reset()
	}
	return lost
}

func (d *devices) clearData(ctx context.Context, l *leg) {
	if android, can := d.of(l).(interface{ ClearData(context.Context, string) }); can {
		android.ClearData(ctx, l.Package)
	}
}

// capture saves the state of each device on which a leg failed.
// That is its state at the end of the legs, not at the failing assertion.
func (d *devices) capture(ctx context.Context, failing legs) {
	for _, kind := range sets.Keys(d.byKind) {
		if !slices.ContainsFunc(failing, func(l *leg) bool { return kindOf(l) == kind }) {
			continue
		}
		claimed := d.byKind[kind]
		d.save(ctx, "screenshot", kind+"-screen.png", claimed.Screenshot)
		d.save(ctx, "device_log", kind+"-log.txt", claimed.Log)
		d.save(ctx, "ui_hierarchy", kind+"-views.xml", claimed.Hierarchy)
	}
}

func (d *devices) save(ctx context.Context, kind, name string, take func(context.Context) ([]byte, error)) {
	content, err := take(ctx)
	if kind != "screenshot" {
		content = []byte(strings.ToValidUTF8(string(content), "\uFFFD"))
	}
	if err == nil && len(content) > 0 {
		err = d.folder.attach(kind, name, content)
	}
	if err != nil {
		d.folder.warn(
			result.CaptureFailed,
			"The device's %s could not be saved: %v",
			strings.ReplaceAll(kind, "_", " "),
			err,
		)
	}
}
