package planned

import (
	"cmp"
	"path"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

// layout is a collect.Layout that goes by the plan's source folders. A module's key is its Gradle path.
type layout struct {
	plan       *planfile.Plan
	projectDir string
	modules    map[string]planfile.Module
	// sourceDirs holds the folders of production code.
	sourceDirs map[string]sourceDir
}

type sourceDir struct {
	module string
	role   collect.Role
}

func newLayout(plan *planfile.Plan, projectDir string) layout {
	l := layout{
		plan:       plan,
		projectDir: projectDir,
		modules:    map[string]planfile.Module{},
		sourceDirs: map[string]sourceDir{},
	}
	for _, module := range plan.Modules {
		l.modules[module.Path] = module
		for _, dir := range module.OtherSources {
			if _, taken := l.sourceDirs[dir]; !taken {
				l.sourceDirs[dir] = sourceDir{module.Path, collect.OffJVM}
			}
		}
		for _, dir := range module.MainSources {
			// Of two modules that compile one folder, it belongs to the one that it lies in.
			if l.sourceDirs[dir].role != collect.OnJVM || repopath.Within(dir, module.Dir) {
				l.sourceDirs[dir] = sourceDir{module.Path, collect.OnJVM}
			}
		}
	}
	return l
}

// sourceDirOf returns the zero value for a file that is no production code.
func (l layout) sourceDirOf(file string) sourceDir {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if known, found := l.sourceDirs[dir]; found {
			return known
		}
	}
	return sourceDir{}
}

func (l layout) Owner(file string) string {
	if module := l.sourceDirOf(file).module; module != "" {
		return module
	}
	return cmp.Or(l.plan.ModuleHolding(file), ":")
}

func (l layout) Role(file string) collect.Role { return l.sourceDirOf(file).role }

func (l layout) Key(module planfile.Module) string { return module.Path }

func (l layout) Module(key string) planfile.Module {
	if module, known := l.modules[key]; known {
		return module
	}
	return planfile.Module{Path: key}
}

func (l layout) InFolder(dir string) planfile.Module {
	for _, module := range l.plan.Modules {
		if module.Dir == dir {
			return module
		}
	}
	return collect.GuessModule(l.projectDir, dir)
}
