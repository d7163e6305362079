package gradle

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/jdk"
)

// Config reads the gradle.properties files, of which the user's wins.
func (b Build) Config() *result.GradleConfig {
	config := &result.GradleConfig{Sources: []string{}}
	for _, dir := range []string{b.UserHome(), b.Workspace.Dir} {
		if _, err := os.Stat(filepath.Join(dir, "gradle.properties")); err == nil {
			config.Sources = append(config.Sources, filepath.Join(dir, "gradle.properties"))
		}
	}
	text := func(name string) (value string) {
		for _, file := range config.Sources {
			value = cmp.Or(value, jdk.Property(file, "org.gradle."+name))
		}
		return value
	}
	for name, field := range map[string]**bool{"parallel": &config.Parallel, "caching": &config.Caching, "daemon": &config.Daemon, "configureondemand": &config.ConfigureOnDemand} {
		if value := text(name); value != "" {
			*field = result.Ptr(strings.EqualFold(value, "true"))
		}
	}
	if workers, err := strconv.Atoi(text("workers.max")); err == nil {
		config.WorkersMax = &workers
	}
	if args := text("jvmargs"); args != "" {
		config.JVMArgs = result.Ptr(b.Redactor.String(args))
	}
	return config
}
