// Package device owns Android emulators, attached devices, Apple simulators and the browser.
//
// A run claims each device with a file lock, which ends with its process. Beside the lock it notes
// what it created, so that the next run can remove what a killed one left. Nothing else is ever touched.
package device

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

const (
	pollInterval = 250 * time.Millisecond
	// No single question to a device takes this long, unless the device or its tool hangs.
	callLimit = time.Minute
	// Releasing must fit into the 7.5 seconds that GitHub gives a cancelled step.
	hurriedLimit = 2 * time.Second
)

// Device is a claimed device.
type Device interface {
	// ID is its serial or UDID, and is known before it has booted.
	ID() string
	// Boot returns when tests can run. Called again, it restarts the device.
	Boot(ctx context.Context) error
	Alive(ctx context.Context) bool
	// RunningTest is the test that it started last, as class#name, or "".
	RunningTest(ctx context.Context) string
	Screenshot(ctx context.Context) ([]byte, error)
	// Log is its recent log, and Hierarchy its screen's views as XML, or nil where there is no such thing.
	Log(ctx context.Context) ([]byte, error)
	Hierarchy(ctx context.Context) ([]byte, error)
	// Release deletes what was created and gives up the claim. It hurries once ctx has ended.
	Release(ctx context.Context)
}

// Machine is where devices run.
type Machine struct {
	Env  proc.Env
	Host project.Host
	// BootLimit bounds each boot.
	BootLimit time.Duration
}

func (m Machine) output(ctx context.Context, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	return proc.Command{Args: args, Env: m.Env}.Output(ctx)
}

// lookPath searches an environment's PATH, which need not be this process's.
func lookPath(env proc.Env, name string) string {
	for _, dir := range filepath.SplitList(cmp.Or(env["PATH"], env["Path"])) {
		if found := executable(filepath.Join(dir, name)); found != "" {
			return found
		}
	}
	return ""
}

func executable(path string) string {
	for _, suffix := range []string{"", ".exe", ".bat"} {
		if info, err := os.Stat(path + suffix); err == nil && !info.IsDir() {
			return path + suffix
		}
	}
	return ""
}

// cleanUp returns a context for removing things, which outlives ctx.
func cleanUp(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx.Err() != nil {
		return context.WithTimeout(context.WithoutCancel(ctx), hurriedLimit)
	}
	return context.WithTimeout(ctx, callLimit)
}

// created is what a claim's holder made, noted before it is made.
type created struct {
	// Marker is in the environment of an emulator and its helpers.
	Marker    string `json:"marker,omitempty"`
	Dir       string `json:"dir,omitempty"`
	Simulator string `json:"simulator,omitempty"`
}

type claim struct {
	Machine
	lock *flock.Flock
}

func claimsDir(env proc.Env) string { return filepath.Join(env.CacheDir(), "devices") }

// tryClaim returns nil when another run holds the claim.
// Lock files are never removed: two runs could then each lock their own.
func (m Machine) tryClaim(ctx context.Context, name string) (*claim, error) {
	if err := os.MkdirAll(claimsDir(m.Env), 0o700); err != nil {
		return nil, err
	}
	c := &claim{m, flock.New(filepath.Join(claimsDir(m.Env), store.SafeName(name)+".lock"))}
	if held, err := c.lock.TryLock(); !held {
		return nil, err
	}
	c.removeCreated(ctx)
	return c, nil
}

// sweep removes what killed runs left.
func (m Machine) sweep(ctx context.Context) {
	notes, _ := filepath.Glob(filepath.Join(claimsDir(m.Env), "*.lock.json")) // the pattern is well formed
	for _, note := range notes {
		if c, _ := m.tryClaim(ctx, strings.TrimSuffix(filepath.Base(note), ".lock.json")); c != nil {
			_ = c.lock.Close()
		}
	}
}

func (c *claim) notePath() string { return c.lock.Path() + ".json" }

func (c *claim) note(made created) error { return store.WriteJSON(c.notePath(), made) }

// removeCreated keeps the note when it runs out of time, so that the next run finishes the job.
func (c *claim) removeCreated(ctx context.Context) {
	var made created
	if text, err := os.ReadFile(c.notePath()); err != nil || json.Unmarshal(text, &made) != nil {
		return
	}
	ctx, cancel := cleanUp(ctx)
	defer cancel()
	endMarked(made.Marker)
	if made.Simulator != "" {
		// Either fails for a simulator that was never booted or created.
		_, _ = c.simctl(ctx, "shutdown", made.Simulator)
		_, _ = c.simctl(ctx, "delete", made.Simulator)
	}
	if made.Dir != "" && store.IsOwnDir(made.Dir) {
		if err := os.RemoveAll(made.Dir); err != nil {
			return
		}
	}
	if ctx.Err() != nil {
		return
	}
	_ = os.Remove(c.notePath()) // if it stays, the next run finds nothing to do
}

// endMarked spares adb's server, which an emulator may have started and which others share.
func endMarked(marker string) {
	if marker == "" {
		return
	}
	isOurs := func(p proc.Process) bool { return p.Carries(marker) && !strings.Contains(p.Command(), "fork-server") }
	proc.End(proc.Find(isOurs))
}

// Release implements Device.
func (c *claim) Release(ctx context.Context) {
	c.removeCreated(ctx)
	_ = c.lock.Close() // the lock ends with the process anyway
}
