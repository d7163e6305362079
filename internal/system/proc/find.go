package proc

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// endTimeout is how long a process gets to end by itself before it is killed.
const endTimeout = time.Second

// Process is a running process that is not our child, such as a worker that a daemon started for us.
type Process struct{ *process.Process }

// Command is its command line, or "" if that cannot be read.
func (p Process) Command() string {
	line, _ := p.Cmdline()
	return line
}

// Carries reports whether text is in the process's command line, or in its environment, which its children inherit.
func (p Process) Carries(text string) bool {
	environ, _ := p.Environ() // Not every system lets us read it.
	return strings.Contains(p.Command(), text) ||
		slices.ContainsFunc(environ, func(entry string) bool { return strings.Contains(entry, text) })
}

// Find lists the other processes that match. The match must be on something that only the caller's processes have.
func Find(match func(Process) bool) []Process {
	pids, _ := process.Pids() // Without a list there is nothing to find.
	var found []Process
	for _, pid := range pids {
		if p := (Process{&process.Process{Pid: pid}}); int(pid) != os.Getpid() && match(p) {
			found = append(found, p)
		}
	}
	return found
}

// End asks processes to end, and kills those that do not.
func End(processes []Process) {
	// Each call fails for a process that has ended already.
	for _, p := range processes {
		_ = p.Terminate()
	}
	alive := func(p Process) bool { return p.Command() != "" }
	deadline := time.Now().Add(endTimeout)
	for slices.ContainsFunc(processes, alive) && time.Now().Before(deadline) {
		time.Sleep(20 * time.Millisecond)
	}
	for _, p := range processes {
		if alive(p) {
			_ = p.Kill()
		}
	}
}
