package build

import (
	"os"
	"path/filepath"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/jdk"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// chooseJDK points the build at a JDK that its Gradle can run on.
func (b *Build) chooseJDK(launch options.Gradle) error {
	if home := launch.JavaHome; home != "" {
		if _, err := os.Stat(filepath.Join(home, "bin")); err != nil {
			return result.BadFlag("--java-home", "%s holds no JDK. Name the folder that has bin/java.", home)
		}
		b.useJDK(home)
		b.MachineArgs = append(b.MachineArgs, "-Dorg.gradle.java.home="+home)
		return nil
	}
	needs := jdk.NeededBy(b.Workspace.Dir, b.UserHome())
	current := jdk.At(b.JavaHome())
	if needs == nil || current == nil || len(launch.Command) > 0 {
		return nil
	}
	chosen, err := needs.Choose(*current, func() []result.JDK {
		if launch.NoJDKAutoselect {
			return nil
		}
		return jdk.Installed(b.Env)
	})
	r := b.session.Result
	switch {
	case err != nil && launch.IgnoreJDKMismatch:
		r.Warnings = append(r.Warnings, result.Problems(err)...)
		return nil
	case chosen != *current:
		b.useJDK(chosen.Home)
		const changed = "Gradle %s cannot run on JDK %d, so it gets JDK %d from %s."
		r.Warn(result.JDKSelected, changed, needs.Gradle, current.Major, chosen.Major, chosen.Home)
	}
	return err
}

func (b *Build) useJDK(home string) { b.Env = b.Env.With(proc.Env{"JAVA_HOME": home}) }
