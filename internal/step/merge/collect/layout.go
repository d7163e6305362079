package collect

import (
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
)

// Layout says which module a source file belongs to. It names a module by a key of its own choice,
// which ends in the module's own name.
type Layout interface {
	// Owner returns the key of the module that holds a file.
	Owner(file string) string
	// Role says what a file is to coverage.
	Role(file string) Role
	// Key and Module are each other's inverse.
	Key(module planfile.Module) string
	Module(key string) planfile.Module
	// InFolder returns the module in a folder of the repository.
	InFolder(dir string) planfile.Module
}

// Role is what a source file is to coverage.
type Role int

// Coverage tools measure only production code for the JVM.
const (
	NotProduction Role = iota
	OnJVM
	OffJVM
)

// GuessModule takes a module's Gradle path to follow its folder, as it does by default.
func GuessModule(projectDir, dir string) planfile.Module {
	below := dir
	if repopath.Within(dir, projectDir) {
		below = strings.TrimPrefix(dir[len(projectDir):], "/")
	}
	return planfile.Module{Path: ":" + strings.ReplaceAll(below, "/", ":"), Dir: dir}
}
