// Package repopath works on paths within a repository. They have slashes, and the root is "".
package repopath

import (
	"path"
	"strings"
)

// Within reports whether file is dir or lies below it.
func Within(file, dir string) bool {
	if dir == "" {
		return !strings.HasPrefix(file+"/", "../")
	}
	return strings.HasPrefix(file, dir) && (len(file) == len(dir) || file[len(dir)] == '/')
}

// Lineage lists a path and the folders above it, the repository's root last.
func Lineage(file string) []string {
	paths := []string{file}
	for file != "" {
		file = file[:max(0, strings.LastIndexByte(file, '/'))]
		paths = append(paths, file)
	}
	return paths
}

// IsCode reports whether a file is in a language that the JVM coverage tools measure.
func IsCode(file string) bool {
	switch path.Ext(file) {
	case ".kt", ".java", ".groovy", ".scala":
		return true
	}
	return false
}
