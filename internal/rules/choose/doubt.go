package choose

import (
	"regexp"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/parse/outline"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

var (
	// These generators write accessors, constants and data classes.
	generatesNoTests = regexp.MustCompile(`(?i)/generated/(.*/)?(compose/resourceGenerator|buildConfig|buildkonfig|` +
		`sqldelight|moko(-resources)?|res|r|aidl\w*|renderscript\w*|data_binding\w*|apollo|proto|wire)(/|$)`)
	// An annotation processor writes tests only for an annotation that asks for them.
	processorOutput = regexp.MustCompile(`/generated/(.*/)?(ksp|kapt\w*|annotationProcessor|ap_generated_sources)(/|$)`)
)

// doubtAbout says why a leg may have tests that cannot be named, or returns "".
func doubtAbout(leg candidate, s *sources) string {
	if leg.guessed {
		return "Gradle does not say which sources it has"
	}
	for _, dir := range leg.generated {
		if !generatesNoTests.MatchString(dir) && (!processorOutput.MatchString(dir) || s.mayAskAProcessor()) {
			return "the build generates some of its sources"
		}
	}
	return s.doubt()
}

func (s *sources) doubt() string {
	if s.linkedFolder != "" {
		return s.linkedFolder + " is a link to more sources"
	}
	for _, f := range s.files {
		if s.mayHideTests(f) {
			return f.path + " may have tests that cannot be named from its text"
		}
	}
	return ""
}

// mayHideTests reports a file that was not understood, or that has a test or a tag where no class accounts for it.
func (s *sources) mayHideTests(f *file) bool {
	hides, known := s.hiding[f]
	if known {
		return hides
	}
	loose := slices.Clone(f.Unplaced)
	for _, function := range f.Functions {
		if function.Class == nil {
			loose = append(loose, function.Annotations...)
		}
	}
	found := s.marksOf(loose, scope{file: f})
	// Burst's compiler plugin makes classes and methods of its own.
	usesBurst := slices.ContainsFunc(f.Imports, func(i outline.Import) bool { return burst.MatchString(i.Path) })
	s.hiding[f] = f.Doubtful || usesBurst || found.isTest() || found.hasAny("Tag", "Tags", "Category", "Nested")
	return s.hiding[f]
}

var burst = regexp.MustCompile(`^app\.cash\.burst(\.Burst)?$`)

// mayAskAProcessor reports whether the sources use an annotation that is not from a well-known library.
func (s *sources) mayAskAProcessor() bool {
	for _, f := range s.files {
		annotations := slices.Clone(f.Unplaced)
		for _, class := range f.Classes {
			annotations = append(annotations, class.Annotations...)
		}
		for _, function := range f.Functions {
			annotations = append(annotations, function.Annotations...)
		}
		for _, annotation := range annotations {
			if found := s.resolve(annotation.Name, scope{file: f}); found.unknown || len(found.classes) > 0 {
				return true
			}
		}
	}
	return false
}

var testFileName = regexp.MustCompile(`(Tests?|Spec|Suite|IT)\.\w+$`)

// DeclaresNoTests reports whether source folders in which the test engine found nothing hold only helpers.
// It reads the folders as they are, so ask it after the build has generated its sources.
// With no folders nothing is known, and it returns false.
func DeclaresNoTests(w *workspace.Workspace, dirs []string) bool {
	s := newRepository(w).sourcesIn(dirs)
	// The engine has found nothing, which settles the guesses, such as a fake that extends a library's class.
	isSure := func(test declaredTest) bool { return !test.onlyByName && !test.mayBeNoTest }
	if len(dirs) == 0 || s.doubt() != "" || slices.ContainsFunc(s.tests(), isSure) {
		return false
	}
	// An abstract test that nothing extends, or a test file that has lost its annotations, is no helper.
	for _, f := range s.files {
		if testFileName.MatchString(f.path) {
			return false
		}
		for _, function := range f.Functions {
			if s.marksOf(function.Annotations, scope{f, function.Class}).isTest() {
				return false
			}
		}
	}
	return true
}
