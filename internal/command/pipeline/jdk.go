package pipeline

import (
	"os"
	"path/filepath"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/jdk"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// JDKChoice is how Gradle's JDK is chosen.
type JDKChoice struct {
	Home                         string
	NoAutoselect, IgnoreMismatch bool
}

// chooseJDK points the build at a JDK. Its error only counts once Gradle is to be launched.
func (p *Pipeline) chooseJDK() error {
	if home := p.JDK.Home; home != "" {
		if _, err := os.Stat(filepath.Join(home, "bin")); err != nil {
			return result.BadFlag("--java-home", "%s holds no JDK. Name the folder that has bin/java.", home)
		}
		p.useJDK(home)
		p.build.MachineArgs = append(p.build.MachineArgs, "-Dorg.gradle.java.home="+home)
		return nil
	}
	needs, current := jdk.NeededBy(p.workspace.Dir, p.build.UserHome()), jdk.At(p.build.JavaHome())
	if needs == nil || current == nil || len(p.GradleCommand) > 0 {
		return nil
	}
	chosen, err := needs.Choose(*current, func() []result.JDK {
		if p.JDK.NoAutoselect {
			return nil
		}
		return jdk.Installed(p.Env)
	})
	switch {
	case err != nil && p.JDK.IgnoreMismatch:
		p.Result.Warnings = append(p.Result.Warnings, result.Problems(err)...)
		return nil
	case chosen != *current:
		p.useJDK(chosen.Home)
		p.Result.Warn(
			result.JDKSelected,
			"Gradle %s cannot run on JDK %d, so it gets JDK %d from %s.",
			needs.Gradle,
			current.Major,
			chosen.Major,
			chosen.Home,
		)
	}
	return err
}

func (p *Pipeline) useJDK(home string) {
	p.build.Env = p.build.Env.With(proc.Env{"JAVA_HOME": home})
}
