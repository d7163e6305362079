package choose

import (
	"io/fs"
	"os"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/outline"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

type file struct {
	outline.File
	path, text string
}

// scope is where a name is written: in a class, or with none, at the top of a file.
type scope struct {
	file  *file
	class *outline.Class
}

// outer is the scope around a class, in which its annotations and supertypes are written.
func (s scope) outer() scope { return scope{s.file, s.class.Outer} }

// name is a class's qualified name, with nested classes joined by a dot, or by a dollar as the JVM does.
func (s scope) name(separator string) string { return qualify(s.file.Package, s.class.Path(separator)) }

func qualify(prefix, name string) string { return strings.TrimPrefix(prefix+"."+name, ".") }

// declaration is a class, or else a typealias for a type as it is written in that file.
type declaration struct {
	scope
	aliasFor string
}

// declarations has several under a qualified name for expect and actual, and when modules share a name.
type declarations map[string][]declaration

func declarationsIn(files []*file) declarations {
	found := declarations{}
	for _, f := range files {
		for _, class := range f.Classes {
			declared := scope{f, class}
			found[declared.name(".")] = append(found[declared.name(".")], declaration{scope: declared})
		}
		for alias, target := range f.TypeAliases {
			name := qualify(f.Package, alias)
			found[name] = append(found[name], declaration{scope{file: f}, target})
		}
	}
	return found
}

// repository reads each file once, and only when it is needed.
type repository struct {
	workspace *workspace.Workspace
	files     map[string]*file
	// paths and declared are by package.
	paths    map[string][]string
	declared map[string]declarations
}

func newRepository(w *workspace.Workspace) *repository {
	return &repository{workspace: w, files: map[string]*file{}, declared: map[string]declarations{}}
}

func (r *repository) file(path string) *file {
	if r.files[path] == nil {
		text, err := os.ReadFile(r.workspace.Abs(path))
		f := &file{File: outline.Parse(path, string(text)), path: path, text: string(text)}
		f.Doubtful = f.Doubtful || err != nil
		r.files[path] = f
	}
	return r.files[path]
}

func (r *repository) filesIn(pkg string) (files []*file) {
	if r.paths == nil {
		r.paths = map[string][]string{}
		index := r.workspace.Sources()
		for _, path := range index.Under("") {
			if repopath.IsCode(path) {
				r.paths[index.Package(path)] = append(r.paths[index.Package(path)], path)
			}
		}
	}
	for _, path := range r.paths[pkg] {
		files = append(files, r.file(path))
	}
	return files
}

// find looks for a qualified name in all the repository. Any of its dots could end the package.
func (r *repository) find(qualified string) (found []declaration) {
	for end := len(qualified); end > 0; {
		end = max(0, strings.LastIndexByte(qualified[:end], '.'))
		pkg := qualified[:end]
		if r.declared[pkg] == nil {
			r.declared[pkg] = declarationsIn(r.filesIn(pkg))
		}
		found = append(found, r.declared[pkg][qualified]...)
	}
	return found
}

// sources is the code that one leg's tests are compiled from.
type sources struct {
	repo  *repository
	files []*file
	own   declarations
	// linkedFolder is a link that Gradle would follow to more sources, or "".
	linkedFolder string
	// These remember the answers of resolve and of mayHideTests.
	resolved map[reference]resolution
	hiding   map[*file]bool
}

func (r *repository) sourcesIn(dirs []string) *sources {
	s := &sources{repo: r, resolved: map[reference]resolution{}, hiding: map[*file]bool{}}
	for _, dir := range dirs {
		r.workspace.Walk(dir, func(path string, entry fs.DirEntry) bool {
			switch {
			case entry.Type()&fs.ModeSymlink != 0 && isFolder(r.workspace.Abs(path)):
				s.linkedFolder = path
			case !entry.IsDir() && repopath.IsCode(path):
				s.files = append(s.files, r.file(path))
			}
			return true
		})
	}
	s.own = declarationsIn(s.files)
	return s
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
