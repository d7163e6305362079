package gradle

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// RegistryProperty tells Gradle where to look for daemons.
const RegistryProperty = "org.gradle.daemon.registry.base"

var daemonLog = regexp.MustCompile(`^daemon-(\d+)\.out\.log$`)

// StopOwnDaemons ends the daemons of a private registry, each of which names its log after its process id.
func (b Build) StopOwnDaemons() {
	if b.Registry == "" {
		return
	}
	logs, _ := filepath.Glob(filepath.Join(b.Registry, "*", "daemon-*")) // Glob fails only on a malformed pattern.
	var daemons []proc.Process
	for _, log := range logs {
		if named := daemonLog.FindStringSubmatch(filepath.Base(log)); named != nil {
			pid, _ := strconv.Atoi(named[1])
			// The id may belong to another program by now, so the command is checked too.
			daemons = append(daemons, proc.Find(func(p proc.Process) bool {
				return int(p.Pid) == pid && strings.Contains(p.Command(), "GradleDaemon")
			})...)
		}
	}
	proc.End(daemons)
	_ = os.RemoveAll(b.Registry) // Only logs are left in it, so a failure does no harm.
}
