package annotate

import (
	"slices"
	"strings"
)

// Failure is a failed test, as a report gives it.
type Failure struct {
	// Class and Name carry no target: demo.CartTest and "adds two items".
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
	// ThrownAt is the project's frame that threw, when that is another one.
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
			class := f.class()
			f.file = s.choose(s.inPackage(s.byName[f.file], class[:max(0, strings.LastIndexByte(class, '.'))]), failure)
		}
		// Kotlin numbers the lines of an inlined function past the end of the file that calls it.
		if f.file != "" && f.line >= 1 && f.line <= s.factsOf(f.file).lines {
			kept = append(kept, f)
		}
	}
	return kept
}

func (s *Sources) inPackage(files []string, pkg string) []string {
	var kept []string
	for _, file := range files {
		if s.Package(file) == pkg {
			kept = append(kept, file)
		}
	}
	return kept
}

// ownFile is the file that holds the test's code: that of its class, or of the class that it inherits the test from.
func (s *Sources) ownFile(failure Failure, frames []frame) string {
	pkg, names := splitClass(failure.Class)
	outer := strings.TrimPrefix(pkg+"."+names[0], ".")
	function := functionName(failure.Name)
	for _, f := range slices.Backward(frames) {
		if strings.HasSuffix(f.symbol, "."+function) || strings.Contains(f.symbol, "#"+function+"(") || strings.HasSuffix(f.symbol, "#"+function) {
			return f.file
		}
	}
	for _, f := range slices.Backward(frames) {
		if rest, found := strings.CutPrefix(f.symbol, outer); found && rest != "" && strings.ContainsRune(".$#", rune(rest[0])) {
			return f.file
		}
	}
	return s.declaringFile(failure, pkg, names[0], function)
}

// choose picks the file that a failure's task compiles among files of one package and name. It
// returns "" when they lie in several other modules, since a guess could blame the wrong one.
func (s *Sources) choose(files []string, failure Failure) string {
	best, bestScore, ambiguous := "", -1, false
	for _, file := range files {
		score := sourceSetAffinity(file, failure.Task)
		own := s.Module(file) == failure.Module
		switch {
		case slices.ContainsFunc(failure.SourceDirs, func(dir string) bool { return strings.HasPrefix(file, dir+"/") }):
			score += 2000
		case own:
			score += 1000
		default:
			ambiguous = ambiguous || best != "" && s.Module(best) != s.Module(file)
		}
		if score > bestScore {
			best, bestScore = file, score
		}
	}
	if ambiguous && bestScore < 1000 {
		return ""
	}
	return best
}

// sourceSetAffinity is higher the more a file's source set is named like the task, with common code second best.
func sourceSetAffinity(file, task string) int {
	_, rest, _ := strings.Cut("/"+file, "/src/")
	set, _, _ := strings.Cut(rest, "/")
	if strings.HasSuffix(task, "UnitTest") && (strings.HasPrefix(set, "androidUnit") || strings.HasPrefix(set, "androidMain")) ||
		strings.HasPrefix(task, "connected") && strings.HasPrefix(set, "android") {
		return 20
	}
	shared := 0
	for shared < min(len(set), len(task), 99) && set[shared] == task[shared] {
		shared++
	}
	switch {
	case shared >= 2 && !strings.HasPrefix(set, "common"):
		return 10 + shared
	case strings.HasPrefix(set, "common"):
		return 5
	}
	return 0
}
