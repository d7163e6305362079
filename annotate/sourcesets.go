package annotate

import (
	"regexp"
	"slices"
	"strings"
)

// nameWord matches one word of a name. It keeps wasmJs and simulatorArm64 whole, so that wasmJs does not match js.
var nameWord = regexp.MustCompile(`[wW]asmJs|[sS]imulatorArm64|[A-Z]+[a-z0-9]*|[a-z0-9]+`)

// wordsOf splits a name or a path, such as testFreeDebug or free/debug, into words in lower case.
func wordsOf(name string) []string {
	words := nameWord.FindAllString(name, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

// groupsOf lists the usual names of the source sets that a platform shares with others.
func groupsOf(word string) []string {
	switch word {
	case "ios", "macos", "tvos", "watchos":
		return []string{"apple", "darwin", "native"}
	case "linux", "mingw":
		return []string{"native"}
	case "js", "wasmjs":
		return []string{"web"}
	case "android", "desktop":
		return []string{"jvm"}
	}
	return nil
}

// SourceSet returns the name of the source set that holds a file, as in src/NAME/kotlin.
func (s *Sources) SourceSet(file string) string {
	below := strings.TrimPrefix(file[len(s.Module(file)):], "/")
	set, _, _ := strings.Cut(strings.TrimPrefix(below, "src/"), "/")
	return set
}

// Affinity says how well the name of a source set fits that of a task or a variant. It is 0 for code that every
// variant has, higher the more of the variant the source set names, and negative for another variant's code.
func Affinity(sourceSet, task string) int {
	const (
		named   = 10
		inGroup = 3
		foreign = -100
	)
	taskWords := wordsOf(task)
	if isAndroid(task, taskWords) {
		taskWords = append(taskWords, "android")
	}
	var groups []string
	for _, word := range taskWords {
		groups = append(groups, groupsOf(word)...)
	}
	score := 0
	setWords := wordsOf(sourceSet)
	for i, word := range setWords {
		switch word {
		case "main", "test", "common", "shared", "unit", "host", "device", "instrumented", "non", "and":
			continue
		}
		fit := foreign
		if slices.Contains(taskWords, word) {
			fit = named
		} else if slices.Contains(groups, word) {
			fit = inGroup
		}
		switch negated := i > 0 && setWords[i-1] == "non"; {
		case !negated:
			score += fit
		case fit == foreign:
			score += inGroup
		default:
			score += foreign
		}
	}
	return score
}

func isAndroid(task string, words []string) bool {
	return isDeviceTask(task) || strings.HasSuffix(task, "UnitTest") ||
		slices.Contains(words, "debug") || slices.Contains(words, "release")
}

// A device task, or the folder of its reports, is recognised by its name. A planned leg ends in @ and the device.
var (
	deviceTask      = regexp.MustCompile(`^(connected|managedDevice)|([aA]ndroid|Device|Instrumented)Test(@|$)`)
	deviceSourceSet = regexp.MustCompile(`^android(Android)?Test|([dD]evice|[iI]nstrumented)Test`)
)

func isDeviceTask(task string) bool { return deviceTask.MatchString(task) }

// fitForFailure is Affinity with one more rule: a device does not run host tests, and the host runs no device tests.
func fitForFailure(sourceSet string, failure Failure) int {
	const wrongPlace = -200
	task := failure.Task
	// The reports of a device farm can lie in any folder, but every test on a device runs in this thread.
	if strings.Contains(failure.Trace, "android.app.Instrumentation$InstrumentationThread") {
		task = "connected-" + task
	}
	score := Affinity(sourceSet, task)
	switch {
	case !slices.Contains(wordsOf(sourceSet), "test"):
		return score
	case strings.HasPrefix(sourceSet, "common") || strings.HasPrefix(sourceSet, "shared"):
	case deviceSourceSet.MatchString(sourceSet) != isDeviceTask(task):
		score += wrongPlace
	}
	return score + 1 // A class in a test source set wins over one of the same name in production code.
}
