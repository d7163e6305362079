// Package annotate finds the source line of a test failure or a compiler message, and turns it
// into an annotation within GitHub's limits.
//
// It reads traces from the JVM, Android devices, Kotlin/Native, JS and Wasm. Every path that it
// returns is one of the paths given to NewSources.
package annotate

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
)

// Sources is an index of a repository's files. It reads a file only when it has to, and is safe
// for concurrent use.
type Sources struct {
	fsys    fs.FS
	paths   []string
	byName  map[string][]string
	modules map[string]bool
	// facts caches a fileFacts for each path, and outlines an *outline.File.
	facts    sync.Map
	outlines sync.Map

	listModules sync.Once
	allModules  []string
}

type fileFacts struct {
	pkg   string
	lines int
}

// NewSources indexes paths, which are relative to the root of fsys and have forward slashes.
func NewSources(fsys fs.FS, paths []string) *Sources {
	s := &Sources{
		fsys:    fsys,
		paths:   slices.Sorted(slices.Values(paths)),
		byName:  make(map[string][]string, len(paths)),
		modules: map[string]bool{},
	}
	s.paths = slices.Compact(s.paths)
	for _, file := range s.paths {
		dir, name := path.Split(file)
		s.byName[name] = append(s.byName[name], file)
		if name == "build.gradle.kts" || name == "build.gradle" || name == "pom.xml" {
			s.modules[strings.TrimSuffix(dir, "/")] = true
		}
	}
	return s
}

// Module returns the folder of the module that holds a file, which is "" for the root.
// A module is a folder with a build script, or the parent of a src folder.
func (s *Sources) Module(file string) string {
	fallback := ""
	for dir := parent(file); dir != ""; dir = parent(dir) {
		if s.modules[dir] {
			return max(dir, fallback)
		}
		if path.Base(dir) == "src" && fallback == "" && strings.Count(file[len(dir):], "/") > 2 {
			fallback = parent(dir)
		}
	}
	return fallback
}

// IsModule reports whether a folder has a build script or a src folder with files.
func (s *Sources) IsModule(dir string) bool {
	return s.modules[dir] || len(s.Under(path.Join(dir, "src"))) > 0
}

// Modules returns the folder of every module, in order. The caller must not change the slice.
func (s *Sources) Modules() []string {
	s.listModules.Do(func() {
		dirs := maps.Clone(s.modules)
		for _, file := range s.paths {
			if repopath.IsCode(file) {
				dirs[s.Module(file)] = true
			}
		}
		s.allModules = slices.Sorted(maps.Keys(dirs))
	})
	return s.allModules
}

func parent(file string) string { return file[:max(0, strings.LastIndexByte(file, '/'))] }

// Under returns the files below a folder, in order. The caller must not change the slice.
func (s *Sources) Under(dir string) []string {
	if dir == "" {
		return s.paths
	}
	from, _ := slices.BinarySearch(s.paths, dir+"/")
	to, _ := slices.BinarySearch(s.paths, dir+"0") // '0' follows '/'
	return s.paths[from:to]
}

// Named returns the files with this base name, in order. The caller must not change the slice.
func (s *Sources) Named(name string) []string { return s.byName[name] }

var packageClause = regexp.MustCompile("^package\\s+([\\pL\\pN_.`]+)")

// Package returns the package that a file declares.
func (s *Sources) Package(file string) string { return s.factsOf(file).pkg }

// factsOf does not use the outline. It runs for every covered file, and the package clause is near the top.
func (s *Sources) factsOf(file string) fileFacts {
	if known, found := s.facts.Load(file); found {
		return known.(fileFacts)
	}
	var facts fileFacts
	if text := s.read(file); len(text) > 0 {
		facts.lines = bytes.Count(bytes.TrimSuffix(text, []byte("\n")), []byte("\n")) + 1
		inComment := false
		for line := range bytes.Lines(text) {
			line = bytes.TrimSpace(line)
			inComment = inComment || bytes.HasPrefix(line, []byte("/*"))
			if _, after, closed := bytes.Cut(line, []byte("*/")); inComment && closed {
				inComment = false
				line = bytes.TrimSpace(after)
			}
			if !inComment && bytes.HasPrefix(line, []byte("package")) {
				if clause := packageClause.FindSubmatch(line); clause != nil {
					facts.pkg = strings.ReplaceAll(string(clause[1]), "`", "")
					break
				}
			}
		}
	}
	s.facts.Store(file, facts)
	return facts
}

// read treats a file that cannot be read as empty, so that no failure is placed in it.
func (s *Sources) read(file string) []byte {
	text, _ := fs.ReadFile(s.fsys, file)
	return bytes.TrimPrefix(text, []byte("\uFEFF"))
}

// Read returns a file's text, which is empty if it cannot be read.
func (s *Sources) Read(file string) string { return string(s.read(file)) }

// Text returns a file's lines.
func (s *Sources) Text(file string) []string { return strings.Split(s.Read(file), "\n") }

// Resolve finds the repository's file for a path from any machine, absolute or not, or returns "".
// The file whose path has the longest common ending wins. In a tie, the one in the given module's folder does.
func (s *Sources) Resolve(foreign, module string) string {
	theirs := strings.Split(strings.ReplaceAll(foreign, `\`, "/"), "/")
	var best string
	var bestScore int
	var tied bool
	for _, file := range s.byName[theirs[len(theirs)-1]] {
		ours := strings.Split(file, "/")
		shared := 0
		for shared < min(len(ours), len(theirs)) && ours[len(ours)-1-shared] == theirs[len(theirs)-1-shared] {
			shared++
		}
		own := s.Module(file) == module
		// A library's /x/src/main/kotlin/Util.kt must not match a file of ours that only ends the same way.
		// A relative path, such as a source map's ../../src/Util.kt, may leave out the start of ours.
		relative := shared == len(theirs) || theirs[len(theirs)-1-shared] == ".."
		if shared < len(ours) && (!relative || !own && shared < 2) {
			continue
		}
		score := 2 * shared
		if own {
			score++
		}
		if score >= bestScore {
			tied = score == bestScore
			best = file
			bestScore = score
		}
	}
	if tied {
		return ""
	}
	return best
}
