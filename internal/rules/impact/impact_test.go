package impact

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

type checkout struct {
	texts map[string]string
	links map[string][]string
}

func (c checkout) Read(file string) string          { return c.texts[file] }
func (c checkout) Exists(path string) bool          { return !strings.HasSuffix(path, "gone") }
func (c checkout) LinkTargets(path string) []string { return c.links[path] }

func emptyModule(name string) project.Module {
	return project.Module{Path: ":" + name, Dir: name, BuildDir: name + "/build", BuildFile: name + "/build.gradle"}
}

// smallBuild has the modules a and b, which do not depend on each other, and one of build logic.
func smallBuild() *project.Model {
	model := &project.Model{Graph: project.Graph{}, BuildLogic: []string{":logic"}, Classpaths: []project.Classpath{
		{Module: ":a", Scope: "compilation", Compilation: "main", Libraries: []string{"io:ktor", "io:ktor-json"}},
		{Module: ":b", Scope: "module", Libraries: []string{"x:processor"}},
		{Module: ":logic", Scope: "compilation", Compilation: "main", Libraries: []string{"x:plugin"}},
	}}
	for _, name := range []string{"a", "b", "logic"} {
		task := ":" + name + ":test"
		module := emptyModule(name)
		module.Legs = []project.Leg{{Task: task, Kind: "jvm"}}
		module.Compilations = []project.Compilation{{
			Name:      "main",
			Main:      true,
			Sources:   []string{name + "/src/main"},
			Resources: []string{name + "/resources"},
			Tasks:     []string{task},
		}}
		model.Graph[task] = project.Task{}
		model.Modules = append(model.Modules, module)
	}
	return model
}

// reached says whose tests a change reaches in the small build: "", "a", "b" or "ab".
func reached(a *Affected) string {
	names := ""
	for _, name := range []string{"a", "b"} {
		if a.Why(":"+name+":test") != "" {
			names += name
		}
	}
	return names
}

func TestFilesOutsideSourceFolders(t *testing.T) {
	for file, want := range map[string]string{
		"a/README.md":                              "",
		"a/src/data/page.md":                       "a",
		"docs/src/page.md":                         "",
		"docs/img/a.png":                           "",
		"a/resources/page.md":                      "a",
		"a/build.gradle":                           "ab",
		"b/build.gradle":                           "ab",
		"logic/src/main/Plugin.kt":                 "ab",
		"gradle/wrapper/gradle-wrapper.properties": "ab",
		"a/sqldelight/Query.sq":                    "a",
		"a/api/a.api":                              "a",
		"a/shared.gradle":                          "ab",
		"a/version.properties":                     "ab",
		"tools/run.sh":                             "ab",
		".github/workflows/ci.yml":                 "ab",
	} {
		scripts := map[string]string{
			"a/build.gradle": "dependencies { api project(':b') }",
			"b/build.gradle": "project(':a') {\n}",
		}
		a := New(smallBuild(), DefaultIgnore(), checkout{texts: scripts}).NewAffected()
		a.AddFile(file)
		Equal(t, file, reached(a), want)
	}
}

func TestFilesThatAreReadFromElsewhere(t *testing.T) {
	model := smallBuild()
	model.Graph[":b:test"] = project.Task{Reads: []project.Input{
		{Path: "a/resources/api"},
		{Path: "README.md"},
		{Path: "guide"},
		{Path: "a/build.gradle"},
		{Path: "fixtures"},
		{Pattern: "NEWS*.md"},
	}}
	model.Ties = map[string]project.Ties{":b": {Paths: []string{"a/version.txt", "notes/gone", "a/src/main"}}}
	logic := &model.Modules[2].Compilations[0]
	logic.Sources = append(logic.Sources, "a/src/main/shared")
	m := New(model, DefaultIgnore(), checkout{links: map[string][]string{
		"a/resources": {"b/src/main/linked", "NOTICE"}, "logic/src/main": {"b/resources/for-logic"},
	}})
	for file, want := range map[string]string{
		"a/resources/api/new.yaml":    "ab",
		"a/resources/other.yaml":      "a",
		"a/build.gradle":              "ab",
		"README.md":                   "b",
		"CHANGELOG.md":                "",
		"guide/deep/page.md":          "b",
		"fixtures/a.csv":              "ab",
		"b/src/main/linked/A.kt":      "ab",
		"b/src/main/B.kt":             "b",
		"NOTICE":                      "a",
		"news-2.md":                   "b",
		"a/NEWS.md":                   "",
		"a/version.txt":               "ab",
		"notes/gone/page.md":          "b",
		"a/src/main/A.kt":             "a",
		"a/src/main/shared/A.kt":      "ab",
		"b/resources/for-logic/a.txt": "ab",
	} {
		a := m.NewAffected()
		a.AddFile(file)
		Equal(t, file, reached(a), want)

		before := m.Fingerprints(map[string]string{file: "old"}, Surroundings{})
		after := m.Fingerprints(map[string]string{file: "new"}, Surroundings{})
		for _, name := range []string{"a", "b"} {
			task := ":" + name + ":test"
			changed := before.Of(task) != after.Of(task)
			Equal(t, file+" changes the fingerprint of "+task, changed, strings.Contains(want, name))
		}
	}
}

func TestALegWithALinkOutOfTheRepositoryCanAlwaysChange(t *testing.T) {
	outside := New(smallBuild(), nil, checkout{links: map[string][]string{"a/resources": {"../data"}}})
	Equal(t, "legs", reached(outside.Changing()), "a")
}

func TestCatalogEdits(t *testing.T) {
	const before = `[versions]
ktor-client = "1.0"
kotlin = "2.0"
jdk = "17"
[libraries]
ktor = { module = "io:ktor", version.ref = "ktor-client" }
json = { group = "io", name = "ktor-json", version = "3.0" }
processor = "x:processor:4.0"
logic = "x:plugin:5.0"
stray = "x:stray:6.0"
stdlib = { module = "io:ktor", version.ref = "kotlin" }
[plugins]
kotlin = { id = "k", version.ref = "kotlin" }
other = "o:7.0"
[bundles]
web = ["ktor"]
`
	for _, edit := range []struct{ from, to, buildLogic, reaches string }{
		{"[versions]", "\uFEFF# A comment\r\n[versions]", "", ""},
		{"1.0", "1.1", "implementation(libs.ktor)", "a"},
		{"3.0", "3.1", "", "a"},
		{"4.0", "4.1", "", "b"},
		{"1.0", "1.1", "val v = libs.versions.ktor.client.get()", "ab"},
		{"1.0", "1.1", `libs.findVersion("ktor_client")`, "ab"},
		{"1.0", "1.1", "libs.findVersion(name)", "ab"},
		{"1.0", "1.1", `libs.findVersion("jdk")`, "a"},
		{"3.0", "3.1", "libs.json.get().version", "ab"},
		{"2.0", "2.1", "", "ab"},
		{`"17"`, `"21"`, "", "ab"},
		{"5.0", "5.1", "", "ab"},
		{"6.0", "6.1", "", "ab"},
		{"7.0", "7.1", "", "ab"},
		{`["ktor"]`, "[]", "", "ab"},
		{"x:processor:4.0", "io:ktor:4.0", "", "ab"},
		{"[plugins]", "[plugins", "", "ab"},
	} {
		a := New(smallBuild(), nil, checkout{}).NewAffected()
		a.AddCatalog("libs.versions.toml", before, strings.Replace(before, edit.from, edit.to, 1), edit.buildLogic)
		Equal(t, fmt.Sprintf("%+v", edit), reached(a), edit.reaches)
	}
}

func FuzzCatalogs(f *testing.F) {
	const catalog = `[versions]
a = '1'
[libraries]
b = { module = 'g:b', version.ref = 'a' }
c = 'g:c:1'
[bundles]
d = ['b']
[plugins]
e = 'p:1'
`
	f.Add(catalog, strings.Replace(catalog, "'1'", "'2'", 1), "libs.versions.a")
	f.Fuzz(func(t *testing.T, before, after, buildLogic string) {
		changedLibraries(before, after, buildLogic)
		libraries, _ := changedLibraries(before, before, buildLogic)
		if len(libraries) > 0 && !strings.Contains(before, "nan") { // TOML's nan differs from itself
			t.Fatalf("%v changed in a catalog that did not", libraries)
		}
	})
}

type checkoutWithout struct {
	checkout
	deleted string
}

func (c checkoutWithout) Exists(path string) bool { return path != c.deleted }

func TestADeletedFileReachesTheTasksThatMayHaveListedIt(t *testing.T) {
	model := smallBuild()
	model.Graph[":b:test"] = project.Task{Reads: []project.Input{{Path: "a/terms/one.md"}}}
	for file, want := range map[string]string{
		"a/terms/two.md": "b", "a/terms/old/two.md": "b", "a/terms/two.txt": "ab",
		"a/terms/old/two.txt": "a", "a/README.md": "",
	} {
		a := New(model, DefaultIgnore(), checkoutWithout{deleted: file}).NewAffected()
		a.AddFile(file)
		Equal(t, file, reached(a), want)
	}
	edited := New(model, DefaultIgnore(), checkout{}).NewAffected()
	edited.AddFile("a/terms/two.md")
	Equal(t, "a file that is there, and is not listed", reached(edited), "")
}
