package run

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

const (
	defaultStall = 10 * time.Minute
	// Linking and downloading are silent for longer than a test should be.
	buildPatience = 3
	dumpLimit     = 20 * time.Second
)

// errLegStalled stops a launch whose stalled leg has no process of its own that could be ended.
var errLegStalled = errors.New("a leg stalled")

// errNoDevice stops a launch that builds only for a device which failed to boot.
var errNoDevice = errors.New("no device booted")

func stallLimit(execution planfile.Execution) time.Duration {
	return cmp.Or(time.Duration(execution.StallSeconds)*time.Second, defaultStall)
}

// watch notices a leg in which no test has started or ended for too long, and a build that has gone silent.
type watch struct {
	launcher *launcher
	limit    time.Duration
	stop     context.CancelCauseFunc
	done     chan struct{}

	mu sync.Mutex
	// lastOutput is when Gradle last printed, and lastActivity when anything last happened.
	lastOutput, lastActivity time.Time
	running                  map[string]*activity
	stalls                   []stall
}

type activity struct {
	since time.Time
	// tests are those that have started and not ended, the oldest first.
	tests []junit.TestID
}

type stall struct {
	task string
	test junit.TestID
	dump string
}

func startWatch(ctx context.Context, stop context.CancelCauseFunc, g *launcher) *watch {
	w := &watch{
		launcher: g, limit: stallLimit(g.Execution), stop: stop, done: make(chan struct{}),
		lastOutput: g.Now(), lastActivity: g.Now(), running: map[string]*activity{},
	}
	go func() {
		defer close(w.done)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(min(time.Second, w.limit/4)):
				w.look(ctx)
			}
		}
	}()
	return w
}

// Write notes the time of Gradle's output.
func (w *watch) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lastOutput = w.launcher.Now()
	w.lastActivity = w.lastOutput
	return len(p), nil
}

func (w *watch) onTask(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lastActivity = w.launcher.Now()
	delete(w.running, path)
}

func (w *watch) onTest(event gradle.TestEvent) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if event.Event == "leg_started" {
		w.running[event.Task] = &activity{}
	}
	leg := w.running[event.Task]
	if leg == nil {
		return
	}
	w.lastActivity = w.launcher.Now()
	leg.since = w.lastActivity
	test := junit.TestID{Class: event.Class, Name: event.Name}
	if event.Event == "test_started" {
		leg.tests = append(leg.tests, test)
	} else if i := slices.Index(leg.tests, test); i >= 0 {
		leg.tests = slices.Delete(leg.tests, i, i+1)
	}
}

func (w *watch) look(ctx context.Context) {
	if w.launcher.devices.allFailed() {
		w.stop(errNoDevice)
		return
	}
	limit := w.limit
	for _, task := range w.overdue(limit) {
		if !w.deviceMovedOn(ctx, task) {
			w.end(ctx, task)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.running) > 0 || w.launcher.devices.booting() {
		w.lastActivity = w.launcher.Now()
	}
	if w.launcher.Now().Sub(w.lastActivity) > buildPatience*limit {
		w.stop(result.Errorf(result.Stalled,
			"Gradle was silent for %s outside any test, and was stopped. "+
				"See the end of gradle.log, or raise --stall-timeout.",
			buildPatience*limit))
	}
}

func (w *watch) overdue(limit time.Duration) []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(sets.Keys(w.running), func(task string) bool {
		// A managed device is not ours to ask, so only Gradle's output tells.
		if w.launcher.legs.named(task).OnManagedDevice() {
			return w.launcher.Now().Sub(w.lastOutput) <= buildPatience*limit
		}
		return w.launcher.Now().Sub(w.running[task].since) <= limit
	})
}

// deviceMovedOn asks an Android device, whose tests send Gradle no events.
func (w *watch) deviceMovedOn(ctx context.Context, task string) bool {
	if !w.launcher.legs.named(task).OnConnectedDevice() {
		return false
	}
	class, name, _ := strings.Cut(w.launcher.devices.of(w.launcher.legs.named(task)).RunningTest(ctx), "#")
	now := []junit.TestID{{Class: class, Name: name}}
	w.mu.Lock()
	defer w.mu.Unlock()
	leg := w.running[task]
	if leg == nil || class == "" || slices.Equal(leg.tests, now) {
		return leg == nil
	}
	leg.tests = now
	leg.since = w.launcher.Now()
	return true
}

// end ends a JVM leg's workers, which lets Gradle go on with the other legs. Any other leg takes the launch with it.
func (w *watch) end(ctx context.Context, task string) {
	w.mu.Lock()
	leg := w.running[task]
	delete(w.running, task)
	w.mu.Unlock()
	if leg == nil {
		return
	}
	found := stall{task: task}
	if len(leg.tests) > 0 {
		found.test = leg.tests[0]
	}
	workers := workersOf(w.launcher.legs.named(task))
	for _, worker := range workers {
		found.dump += threadDump(ctx, worker, w.launcher.Build.Env)
	}
	w.stalls = append(w.stalls, found)
	if len(workers) == 0 {
		w.stop(errLegStalled)
	}
	proc.End(workers)
}

// finish waits for the watch, whose context has ended.
func (w *watch) finish() []stall {
	<-w.done
	return w.stalls
}

// workersOf goes by the task's own temporary folder.
// The project's lock makes such a worker ours, although the daemon may be shared.
func workersOf(l *leg) []proc.Process {
	if !l.OnJVM() {
		return nil
	}
	own := regexp.MustCompile(`worker\.tmpdir=` + regexp.QuoteMeta(l.folder.workspace.Abs(l.TempDir)) + `[\s/\\"]`)
	return proc.Find(func(p proc.Process) bool { return own.MatchString(p.Command()) })
}

func threadDump(ctx context.Context, worker proc.Process, env proc.Env) string {
	ctx, cancel := context.WithTimeout(ctx, dumpLimit)
	defer cancel()
	java, _ := worker.Exe() // without it, jstack is looked for on the PATH
	jstack := []string{filepath.Join(filepath.Dir(java), "jstack"), "-l", strconv.Itoa(int(worker.Pid))}
	dump, err := proc.Command{Args: jstack, Env: env}.Output(ctx)
	if err != nil {
		return "No thread dump could be taken: " + err.Error() + "\n"
	}
	return string(dump)
}

var testThread = regexp.MustCompile(`(?s)"Test worker".*?\n\r?\n`)

// record fails the leg that stalled.
func (s stall) record(l *leg, limit time.Duration) {
	redactor := l.folder.redactor
	test := &shardfile.Interruption{
		Class:   redactor.Class(s.test.Class),
		Name:    redactor.TestName(s.test.Name),
		Stalled: true,
		Trace:   redactor.String(testThread.FindString(s.dump)),
	}
	l.record.Outcome = shardfile.Failed
	l.record.OnlyTestsFailed = false
	l.record.Interrupted = test
	where := "between tests"
	if test.Class != "" {
		where = "in " + test.Class + "." + test.Name
	}
	problem := result.Errorf(result.Stalled,
		"%s made no progress for %s, %s, and was ended. Fix the hang, or raise --stall-timeout.", s.task, limit, where)
	problem.Module = project.Name(project.ModuleOf(s.task))
	problem.Task = s.task
	l.folder.fail(problem)
	if s.dump != "" {
		l.folder.fail(l.folder.attach("thread_dump", store.SafeName(s.task[1:])+"-threads.txt", []byte(s.dump)))
	}
}
