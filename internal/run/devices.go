package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/device"
	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
)

const runnerArgument = "-Pandroid.testInstrumentationRunnerArguments."

// devices is a shard's Android device or its simulators. They boot while Gradle compiles, and the
// init script holds their test tasks back until the gate file says how that ended.
type devices struct {
	device.Machine
	gate string
	// byKind is keyed by android, ios, tvos or watchos.
	byKind map[string]device.Device
	// onlyUsers is set when every leg that runs needs a device.
	onlyUsers bool
	// env and args are for Gradle.
	env  proc.Env
	args []string

	mu         sync.Mutex
	booted     chan struct{}
	stopBoot   context.CancelFunc
	bootFailed error
}

func (r *runner) newDevices() *devices {
	return &devices{
		Machine: device.Machine{Env: r.Build.Env, Host: r.Build.Host, BootLimit: r.stallLimit()},
		gate:    r.Build.Workspace.StatePath("device-gate"), byKind: map[string]device.Device{}, env: proc.Env{},
	}
}

// kindOf is "" for a leg that needs no device of ours.
func kindOf(leg planfile.Leg) string {
	switch {
	case leg.Kind == "android_device":
		return "android"
	case leg.OnSimulator():
		return leg.Family()
	}
	return ""
}

func (d *devices) of(leg planfile.Leg) device.Device { return d.byKind[kindOf(leg)] }

// startDevices claims what the legs need and starts booting it. It returns the legs that can run.
func (r *runner) startDevices(ctx context.Context, legs []string) []string {
	d, refused := r.devices, map[string]bool{}
	d.onlyUsers = true
	legs = slices.DeleteFunc(slices.Clone(legs), func(task string) bool {
		leg := r.planned[task]
		need := cmp.Or(kindOf(leg), string(leg.Host()))
		if _, tried := refused[need]; !tried || need == "" {
			err := r.provide(ctx, leg)
			if refused[need] = err != nil; err != nil && !slices.ContainsFunc(r.problems, func(seen error) bool { return seen != nil && seen.Error() == err.Error() }) {
				r.problems = append(r.problems, err)
			}
		}
		d.onlyUsers = d.onlyUsers && (refused[need] || kindOf(leg) != "")
		return refused[need]
	})
	if len(d.byKind) > 0 {
		d.env["KMP_TEST_DEVICE_GATE"] = d.gate
		d.boot(ctx)
	}
	return legs
}

// provide makes ready what a leg needs besides Gradle.
func (r *runner) provide(ctx context.Context, leg planfile.Leg) (err error) {
	d := r.devices
	switch level, isEmulator := strings.CutPrefix(leg.Device, "api-"); {
	case leg.Browser && d.env["CHROME_BIN"] == "":
		chrome, err := d.ChromeForKarma(r.Build.Workspace.StatePath("chrome"))
		d.env = d.env.With(chrome)
		return err
	case leg.Device == planfile.Managed && d.args == nil:
		d.OpenKVM(ctx)
		d.args = []string{"-Pandroid.testoptions.manageddevices.emulator.gpu=swiftshader_indirect"}
	case leg.Device == planfile.Attached:
		return keep(d, "android")(d.Attached(ctx, cmp.Or(r.Execution.Serial, device.Auto)))
	case isEmulator:
		spec := device.EmulatorSpec{Image: r.Execution.SystemImage, Keep: r.DeviceCache != ""}
		spec.API, _ = strconv.Atoi(level) // the plan wrote it
		spec.Dir = filepath.Join(cmp.Or(r.DeviceCache, r.Build.Workspace.StatePath("emulators")), store.SafeName(leg.Device+spec.Image))
		return keep(d, "android")(d.Emulator(ctx, spec))
	case leg.Host() != "":
		if err = d.CheckJDK(r.Build.JavaHome()); err == nil && leg.OnSimulator() {
			err = keep(d, leg.Family())(d.Simulator(ctx, leg.Family(), r.Execution.Simulators))
		}
	}
	return err
}

// keep takes what a claim returned.
func keep(d *devices, kind string) func(device.Device, error) error {
	return func(claimed device.Device, err error) error {
		if err == nil {
			if d.byKind[kind] = claimed; kind == "android" {
				d.env["ANDROID_SERIAL"] = claimed.ID()
			}
		}
		return err
	}
}

func (d *devices) optionsFor(leg planfile.Leg) []string {
	if leg.OnSimulator() {
		return []string{"--device", d.of(leg).ID()}
	}
	return nil
}

func (r *runner) deviceSliceArgs(task string) []string {
	if slice := r.Shard.Slices[task]; slice != nil && slice.Count > 0 {
		return []string{fmt.Sprint(runnerArgument, "numShards=", slice.Count), fmt.Sprint(runnerArgument, "shardIndex=", slice.Index)}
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

func (d *devices) allFailed() bool { return d.onlyUsers && d.failure() != nil }
func (d *devices) failedFor(leg planfile.Leg) bool {
	return kindOf(leg) != "" && (d.of(leg) == nil || d.failure() != nil)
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

// lostLegs returns the legs that failed on a device which is now gone. Their results say nothing about the tests.
func (r *runner) lostLegs(ctx context.Context) (lost []string) {
	for _, task := range r.Shard.Tasks {
		leg, claimed := r.legs[task], r.devices.of(r.planned[task])
		if claimed != nil && leg.Outcome == shardfile.Failed && (leg.Interrupted == nil || !leg.Interrupted.Stalled) && !claimed.Alive(ctx) {
			*leg, lost = shardfile.Leg{Task: task, Outcome: shardfile.NotStarted}, append(lost, task)
		}
	}
	return lost
}

// recoverDevices gives a device that died one restart.
func (r *runner) recoverDevices(ctx context.Context) error {
	if lost := r.lostLegs(ctx); len(lost) > 0 && r.devices.failure() == nil {
		r.warn(result.DeviceRestarted, "The device died during %s, and was restarted. What it had reported was dropped.", strings.Join(lost, ", "))
		r.devices.boot(ctx)
		if err := r.runLegs(ctx, lost, true); err != nil {
			return err
		}
		if lost = r.lostLegs(ctx); len(lost) > 0 {
			return errors.Join(context.Cause(ctx), result.Errorf(result.DeviceDied, "The device died twice during %s. Use a runner with more memory, or another device.", strings.Join(lost, ", ")))
		}
	}
	r.problems = append(r.problems, r.devices.failure())
	return nil
}
