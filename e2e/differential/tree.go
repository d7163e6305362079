package differential

import (
	"maps"
	"slices"
	"strings"
)

// File is a file of a build, or with LinkTo, a symbolic link.
type File struct {
	Text       string
	Executable bool
	LinkTo     string
}

// Tree is all that a Gradle run is given.
type Tree struct {
	Files map[string]File
	Env   map[string]string
	// Properties are passed as -P arguments.
	Properties map[string]string
}

func newTree() Tree {
	return Tree{Files: map[string]File{}, Env: map[string]string{}, Properties: map[string]string{}}
}

// With returns a copy of the tree after some edits.
func (t Tree) With(edits ...Edit) Tree {
	edited := Tree{Files: maps.Clone(t.Files), Env: maps.Clone(t.Env), Properties: maps.Clone(t.Properties)}
	for _, edit := range edits {
		edit.apply(edited)
	}
	return edited
}

// Args returns the tree's arguments for Gradle.
func (t Tree) Args() []string {
	var args []string
	for _, name := range slices.Sorted(maps.Keys(t.Properties)) {
		args = append(args, "-P"+name+"="+t.Properties[name])
	}
	return args
}

// Kind sorts edits for the tally.
type Kind string

// The kinds of edit.
const (
	MainSource    Kind = "main source"
	TestSource    Kind = "test source"
	Resource      Kind = "resource or data"
	PublishedFile Kind = "published file"
	ScriptText    Kind = "script"
	Catalog       Kind = "catalog"
	FileMode      Kind = "file mode"
	Setting       Kind = "variable or property"
	MovedFile     Kind = "deleted or renamed file"
	Readme        Kind = "README"
	Flaky         Kind = "flaky test"
	Quarantined   Kind = "quarantined test"
)

// Edit is one change to a tree.
type Edit struct {
	Kind Kind
	Name string
	// NeedsClean is set when Gradle itself would take the results in an old build folder for up to date.
	NeedsClean bool
	apply      func(Tree)
}

func (e Edit) needingClean() Edit {
	e.NeedsClean = true
	return e
}

func writing(kind Kind, path, text string) Edit {
	return Edit{Kind: kind, Name: "write " + path, apply: func(t Tree) { t.Files[path] = File{Text: text} }}
}

func appending(kind Kind, path, line string) Edit {
	return Edit{Kind: kind, Name: "append «" + line + "» to " + path, apply: func(t Tree) {
		file := t.Files[path]
		file.Text += line + "\n"
		t.Files[path] = file
	}}
}

// replacing does nothing when another edit has taken the file or the text away.
func replacing(kind Kind, path, old, now string) Edit {
	return Edit{Kind: kind, Name: "replace «" + old + "» with «" + now + "» in " + path, apply: func(t Tree) {
		if file, exists := t.Files[path]; exists {
			file.Text = strings.Replace(file.Text, old, now, 1)
			t.Files[path] = file
		}
	}}
}

// spoiling changes the value that some test expects of a file.
func spoiling(kind Kind, path string) Edit { return replacing(kind, path, "right", "wrong") }

// deleting takes a file, or a folder with all that is in it.
func deleting(path string) Edit {
	return Edit{Kind: MovedFile, Name: "delete " + path, apply: func(t Tree) {
		maps.DeleteFunc(t.Files, func(name string, _ File) bool { return strings.HasPrefix(name+"/", path+"/") })
	}}
}

func renaming(from, to string) Edit {
	return Edit{Kind: MovedFile, Name: "rename " + from + " to " + to, apply: func(t Tree) {
		if file, exists := t.Files[from]; exists {
			t.Files[to] = file
			delete(t.Files, from)
		}
	}}
}

func settingVariable(name, value string) Edit {
	return Edit{Kind: Setting, Name: "set " + name + "=" + value, apply: func(t Tree) { t.Env[name] = value }}
}

func settingProperty(name, value string) Edit {
	return Edit{Kind: Setting, Name: "pass -P" + name + "=" + value, apply: func(t Tree) { t.Properties[name] = value }}
}

// touching adds only an empty line to the files that an edit would rewrite. It reaches the same legs, and breaks none.
func touching(edit Edit) Edit {
	return Edit{Kind: edit.Kind, Name: "only touch the files of: " + edit.Name, apply: func(t Tree) {
		edited := t.With(edit)
		for path, file := range t.Files {
			if edited.Files[path] != file {
				appending(edit.Kind, path, "").apply(t)
			}
		}
	}}
}

// together makes one edit of several. It has the first one's kind.
func together(name string, edits ...Edit) Edit {
	return Edit{Kind: edits[0].Kind, Name: name, apply: func(t Tree) {
		for _, edit := range edits {
			edit.apply(t)
		}
	}}
}
