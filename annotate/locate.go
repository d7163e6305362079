package annotate

import (
	"slices"
	"strings"
)

// Failure is a failed test, as a report gives it.
type Failure struct {
	// Class and Name are without the Kotlin target, as in demo.CartTest and "adds two items".
	Class, Name string
	Trace       string
	// Module is the folder of the test's module, and "" for the root or when it is not known.
	Module string
	// Task, such as iosX64Test, picks among source sets that declare the same class.
	Task string
	// SourceDirs, when known, are the folders that the task's tests are compiled from.
	SourceDirs []string
}

// Position is a line of a repository file. The zero value means unknown.
type Position struct {
	File string
	Line int
}

// Location is where a test failed.
type Location struct {
	// Position is the innermost frame in the test's own file, or else the test's declaration.
	Position
	// FromFrame is false when the trace had no frame to use.
	FromFrame bool
	// ThrownAt is the frame of the project that threw the exception, if that differs from Position.
	ThrownAt Position
}

// Locate finds where a test failed.
func (s *Sources) Locate(failure Failure) Location {
	frames := s.projectFrames(failure)
	own := s.ownFile(failure, frames)

	var location Location
	switch at := slices.IndexFunc(frames, func(f frame) bool { return f.file == own }); {
	case at >= 0:
		location = Location{Position: Position{own, frames[at].line}, FromFrame: true}
	case own != "":
		location.Position = Position{own, s.declarationLine(own, failure)}
	case len(frames) > 0:
		location = Location{Position: Position{frames[0].file, frames[0].line}, FromFrame: true}
	}
	for i, f := range frames {
		innermost := i == 0 || frames[i-1].cause != f.cause
		if thrown := (Position{f.file, f.line}); innermost && thrown != location.Position {
			location.ThrownAt = thrown
		}
	}
	return location
}

// projectFrames keeps the frames that lie in the repository, with file set to the repository's path.
func (s *Sources) projectFrames(failure Failure) []frame {
	var kept []frame
	for _, f := range parseFrames(failure.Trace) {
		if f.isPath {
			f.file = s.Resolve(f.file, failure.Module)
		} else {
			f.file = s.fileOf(f, failure)
		}
		// Kotlin numbers the lines of an inlined function past the end of the file that calls it.
		if f.file != "" && f.line >= 1 && f.line <= s.factsOf(f.file).lines {
			kept = append(kept, f)
		}
	}
	return kept
}

// fileOf finds the file of a JVM frame. Two source sets that are compiled together can each have a file of
// that name, and then the frame's class tells them apart.
func (s *Sources) fileOf(f frame, failure Failure) string {
	class := f.class()
	dot := strings.LastIndexByte(class, '.')
	inPackage := keep(s.byName[f.file], func(file string) bool { return s.Package(file) == class[:max(0, dot)] })
	files := s.nearest(inPackage, failure)
	if len(files) > 1 {
		if declaring := s.Declaring(files, class[dot+1:]); len(declaring) > 0 {
			files = declaring
		}
	}
	return s.choose(files, failure)
}

// ownFile is the file that holds the test's code: that of its class, or of the class that it inherits the test from.
func (s *Sources) ownFile(failure Failure, frames []frame) string {
	pkg, names := splitClass(failure.Class)
	outer := strings.TrimPrefix(pkg+"."+names[0], ".")
	function := functionName(failure.Name)
	for _, f := range slices.Backward(frames) {
		if strings.HasSuffix(f.symbol, "."+function) || strings.Contains(f.symbol, "#"+function+"(") ||
			strings.HasSuffix(f.symbol, "#"+function) {
			return f.file
		}
	}
	for _, f := range slices.Backward(frames) {
		rest, found := strings.CutPrefix(f.symbol, outer)
		if found && rest != "" && strings.ContainsRune(".$#", rune(rest[0])) {
			return f.file
		}
	}
	return s.declaringFile(failure, pkg, names[0], function)
}

// choose picks the file that a failure's task compiles among files of one package and name, or returns "".
func (s *Sources) choose(files []string, failure Failure) string {
	files = s.nearest(files, failure)
	if len(files) == 0 {
		return ""
	}
	return slices.MaxFunc(files, func(a, b string) int {
		return fitForFailure(s.SourceSet(a), failure) - fitForFailure(s.SourceSet(b), failure)
	})
}

// nearest keeps the files in the task's source folders, or else those in its module. It keeps none when they
// lie in several other modules, since a guess could blame the wrong one.
func (s *Sources) nearest(files []string, failure Failure) []string {
	if len(files) < 2 {
		return files
	}
	if compiled := keep(files, failure.isInSourceDirs); len(compiled) > 0 {
		return compiled
	}
	if own := keep(files, func(file string) bool { return s.Module(file) == failure.Module }); len(own) > 0 {
		return own
	}
	if slices.ContainsFunc(files, func(file string) bool { return s.Module(file) != s.Module(files[0]) }) {
		return nil
	}
	return files
}

func (f Failure) isInSourceDirs(file string) bool {
	return slices.ContainsFunc(f.SourceDirs, func(dir string) bool { return strings.HasPrefix(file, dir+"/") })
}

func keep(files []string, wanted func(file string) bool) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !wanted(file) })
}
