package replay

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

const defaultBranch = "main"

// The folders of a runner.
const (
	checkoutDir   = "checkout"
	homeDir       = "home"
	gradleHomeDir = homeDir + "/.gradle"
	tempDir       = "temp"
)

// markerVariable is in the environment of every process that a job starts, and of no other.
const markerVariable = "REPLAY_RUNNER"

// inherited names all that a job gets of the developer's environment: the tools, and the way to the network.
const inherited = "PATH LANG JAVA_HOME ANDROID_HOME SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS " +
	"HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy"

// runner stands for a hosted runner: a folder that is emptied for each job.
type runner struct {
	dir string
	// source is the repository to check out, and root the build's folder within it.
	source, root string
	host         proc.Env
}

func (r runner) path(name string) string { return filepath.Join(r.dir, name) }

// environment is GitLab's, since under GitHub's variables kmp-test would publish.
func (r runner) environment(e event) proc.Env {
	env := proc.Env{
		markerVariable:     r.dir,
		"HOME":             r.path(homeDir),
		"GRADLE_USER_HOME": r.path(gradleHomeDir),
		"KONAN_DATA_DIR":   r.path(homeDir + "/.konan"),
		"TMPDIR":           r.path(tempDir),
		// Java ignores HOME and TMPDIR, and would find the developer's Kotlin daemons.
		"JAVA_TOOL_OPTIONS": fmt.Sprintf(`"-Duser.home=%s" "-Djava.io.tmpdir=%s"`, r.path(homeDir), r.path(tempDir)),
		// This is always on in a GitHub workflow.
		"KMP_TEST_ISOLATED": "true",
		"CI":                "true",
		"GITLAB_CI":         "true",
		"CI_DEFAULT_BRANCH": defaultBranch,
	}
	if e.pullRequest {
		env["CI_MERGE_REQUEST_IID"] = fmt.Sprint(e.commit.number)
		env["CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"] = e.commit.name()
	} else {
		env["CI_COMMIT_BRANCH"] = defaultBranch
	}
	for name := range strings.FieldsSeq(inherited) {
		if r.host[name] != "" {
			env[name] = r.host[name]
		}
	}
	return env
}

// endProcesses ends what a job has left running. Daemons get time to close their caches.
func (r runner) endProcesses() {
	const patience = 20 * time.Second
	isOurs := func(p proc.Process) bool {
		environ, _ := p.Environ() // a process that cannot be read is not ours
		return slices.Contains(environ, markerVariable+"="+r.dir)
	}
	for _, p := range proc.Find(isOurs) {
		_ = p.Terminate() // it may have ended already
	}
	for start := time.Now(); time.Since(start) < patience && len(proc.Find(isOurs)) > 0; {
		time.Sleep(100 * time.Millisecond)
	}
	proc.End(proc.Find(isOurs))
}

// job is one job on the runner.
type job struct {
	runner
	event event
	cost  jobCost
	// caches is what the job can restore, and saved what it has saved.
	caches, saved caches
	// restored lists each entry's files as they were restored.
	restored map[entry]listing
}

// start gives a job a fresh runner with a checkout. The charge for a start covers this, so it is not timed.
func (r runner) start(ctx context.Context, name string, e event) (*job, error) {
	r.endProcesses()
	if err := emptyFolder(r.dir); err != nil {
		return nil, err
	}
	for _, dir := range []string{checkoutDir, homeDir, tempDir} {
		if err := os.Mkdir(r.path(dir), 0o755); err != nil {
			return nil, err
		}
	}
	j := &job{
		runner:   r,
		event:    e,
		cost:     jobCost{Name: name},
		caches:   maps.Clone(e.caches),
		saved:    caches{},
		restored: map[entry]listing{},
	}
	return j, checkOut(ctx, r.source, r.path(checkoutDir), e)
}

func (j *job) logFile() string { return filepath.Join(j.event.dir, j.cost.Name+".log") }

// execute runs a step in the build's folder, and returns its exit code.
func (j *job) execute(ctx context.Context, args ...string) (int, error) {
	logFile, err := os.OpenFile(j.logFile(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	if err != nil {
		return 0, err
	}
	defer logFile.Close()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = filepath.Join(j.path(checkoutDir), j.root)
	cmd.Env = j.environment(j.event).List()
	cmd.Stdout = logFile
	cmd.Stderr = logFile
	fmt.Fprintln(logFile, "$", cmd)

	start := time.Now()
	err = cmd.Run()
	j.cost.StepSeconds += time.Since(start).Seconds()
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exit.ExitCode(), nil
	}
	return 0, err
}

// finish ends the job's processes, and saves those of the entries that have changed.
func (j *job) finish(ctx context.Context, entries ...entry) error {
	j.endProcesses()
	for _, e := range entries {
		if err := j.saveIfChanged(ctx, e); err != nil {
			return err
		}
	}
	log.Printf("%s: %.1f s in steps, %.1f s packing and unpacking, %.1f MB moved",
		j.logFile(), j.cost.StepSeconds, j.cost.ArchiveSeconds, float64(j.cost.Bytes)/megabyte)
	return nil
}
