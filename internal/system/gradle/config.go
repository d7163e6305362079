package gradle

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/properties"
)

// Config reads the gradle.properties files, of which the user's wins.
func (b Build) Config() *result.GradleConfig {
	config := &result.GradleConfig{Sources: []string{}}
	values := map[string]string{}
	for _, dir := range []string{b.UserHome(), b.Workspace.Dir} {
		file := filepath.Join(dir, "gradle.properties")
		if _, err := os.Stat(file); err != nil {
			continue
		}
		config.Sources = append(config.Sources, file)
		for name, value := range properties.Read(file) {
			values[name] = cmp.Or(values[name], value)
		}
	}
	config.Parallel = optionalBool(values["org.gradle.parallel"])
	config.Caching = optionalBool(values["org.gradle.caching"])
	config.Daemon = optionalBool(values["org.gradle.daemon"])
	config.ConfigureOnDemand = optionalBool(values["org.gradle.configureondemand"])
	if workers, err := strconv.Atoi(values["org.gradle.workers.max"]); err == nil {
		config.WorkersMax = &workers
	}
	if args := values["org.gradle.jvmargs"]; args != "" {
		config.JVMArgs = result.Ptr(b.Redactor.String(args))
	}
	return config
}

// optionalBool returns nil for a property that is not set.
func optionalBool(value string) *bool {
	if value == "" {
		return nil
	}
	return result.Ptr(strings.EqualFold(value, "true"))
}
