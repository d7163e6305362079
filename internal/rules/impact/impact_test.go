package impact

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

// randomBuild is a build on two targets, and for each leg, the files that Gradle would take as its inputs.
// Those are worked out from the modules' dependencies, and not from the task graph.
func randomBuild(random *rand.Rand) (*project.Model, map[string]sets.Set) {
	model, inputs := &project.Model{Graph: project.Graph{}}, map[string]sets.Set{}
	production := map[string]sets.Set{}
	platforms := map[string]project.Platform{"jvm": project.JVM, "ios": "ios_arm64"}
	kinds := map[string]string{"jvm": "jvm", "ios": "native"}
	for m := range 2 + random.IntN(8) {
		name := fmt.Sprint("m", m)
		module := project.Module{
			Path:      ":" + name,
			Dir:       name,
			BuildDir:  name + "/build",
			BuildFile: name + "/build.gradle",
		}
		var uses, testsUse []string
		for other := range m {
			if roll := random.IntN(8); roll < 2 {
				uses = append(uses, fmt.Sprint("m", other))
			} else if roll == 2 {
				testsUse = append(testsUse, fmt.Sprint("m", other))
			}
		}
		for _, target := range []string{"jvm", "ios"} {
			compile := func(kind string, modules []string, needs ...string) (string, sets.Set) {
				task, files := ":"+name+":"+target+kind, sets.Of(module.BuildFile)
				dirs := []string{name + "/src/common" + kind, name + "/src/" + target + kind}
				if m%3 == 2 && kind == "Main" {
					dirs = append(dirs, "shared/src")
				}
				for _, dir := range dirs {
					files[dir+"/a/File.kt"] = true
				}
				var dependsOn []string
				for _, other := range modules {
					dependsOn = append(dependsOn, ":"+other)
					if random.IntN(2) == 0 { // otherwise a transform hides the edge
						needs = append(needs, ":"+other+":"+target+"Main")
					}
					maps.Copy(files, production[other+target])
				}
				model.Graph[task] = project.Task{Needs: needs}
				module.Compilations = append(module.Compilations, project.Compilation{
					Name:      target + kind,
					Main:      kind == "Main",
					Platform:  platforms[target],
					Sources:   dirs,
					Tasks:     []string{task},
					DependsOn: dependsOn,
				})
				return task, files
			}
			main, mainFiles := compile("Main", uses)
			tests, testFiles := compile("Test", testsUse, main)
			maps.Copy(testFiles, mainFiles)
			leg := ":" + name + ":run-" + target
			model.Graph[leg], production[name+target], inputs[leg] = project.Task{
				Needs: []string{tests},
			}, mainFiles, testFiles
			module.Legs = append(
				module.Legs,
				project.Leg{
					Task:         leg,
					Kind:         project.LegKind(kinds[target]),
					KonanTarget:  string(platforms[target]),
					Compilations: []string{target + "Test"},
				},
			)
		}
		model.Modules = append(model.Modules, module)
	}
	return model, inputs
}

type checkout struct {
	texts map[string]string
	links map[string][]string
}

func (c checkout) Read(file string) string          { return c.texts[file] }
func (c checkout) Exists(path string) bool          { return !strings.HasSuffix(path, "gone") }
func (c checkout) LinkTargets(path string) []string { return c.links[path] }

func TestAnEditReachesExactlyTheLegsThatReadTheFile(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		model, inputs := randomBuild(random)
		digests := map[string]string{"settings.gradle": "old", "README.md": "old"}
		for _, files := range inputs {
			files["settings.gradle"] = true
			for file := range files {
				digests[file] = "old"
			}
		}
		m := New(model, DefaultIgnore(), checkout{})
		before, affected := m.Fingerprints(digests, Surroundings{}), m.NewAffected()
		var edited []string
		for range 1 + random.IntN(3) {
			file := sets.Keys(digests)[random.IntN(len(digests))]
			if digests[file] = "new"; random.IntN(4) == 0 {
				delete(digests, file)
			}
			affected.AddFile(file)
			edited = append(edited, file)
		}
		after := m.Fingerprints(digests, Surroundings{})
		for leg, files := range inputs {
			want := files.HasAny(edited)
			Equal(
				t,
				fmt.Sprint("seed ", seed, ": selected and refingerprinted: ", leg, edited),
				[2]bool{affected.Why(leg) != "", before.Of(leg) != after.Of(leg)},
				[2]bool{want, want},
			)
		}
	}
}

func smallBuild() *project.Model {
	model := &project.Model{Graph: project.Graph{}, BuildLogic: []string{":logic"}, Classpaths: []project.Classpath{
		{Module: ":a", Scope: "compilation", Compilation: "main", Libraries: []string{"io:ktor", "io:ktor-json"}},
		{Module: ":b", Scope: "module", Libraries: []string{"x:processor"}},
		{Module: ":logic", Scope: "compilation", Compilation: "main", Libraries: []string{"x:plugin"}},
	}}
	for _, name := range []string{"a", "b", "logic"} {
		model.Graph[":"+name+":test"] = project.Task{}
		model.Modules = append(
			model.Modules,
			project.Module{Path: ":" + name, Dir: name, BuildDir: name + "/build", BuildFile: name + "/build.gradle",
				Legs: []project.Leg{{Task: ":" + name + ":test", Kind: "jvm"}}, Compilations: []project.Compilation{
					{
						Name:      "main",
						Main:      true,
						Sources:   []string{name + "/src/main"},
						Resources: []string{name + "/resources"},
						Tasks:     []string{":" + name + ":test"},
					},
				}},
		)
	}
	return model
}

func reached(a *Affected) string {
	return strings.Join(
		slices.DeleteFunc([]string{"a", "b"}, func(name string) bool { return a.Why(":"+name+":test") == "" }),
		"",
	)
}

func TestFilesOutsideSourceFolders(t *testing.T) {
	for file, want := range map[string]string{
		"a/README.md": "", "a/src/data/page.md": "a", "docs/src/page.md": "", "docs/img/a.png": "", "a/resources/page.md": "a", "a/build.gradle": "ab", "b/build.gradle": "ab",
		"logic/src/main/Plugin.kt": "ab", "gradle/wrapper/gradle-wrapper.properties": "ab", "a/sqldelight/Query.sq": "a", "a/api/a.api": "a",
		"a/shared.gradle": "ab", "a/version.properties": "ab", "tools/run.sh": "ab", ".github/workflows/ci.yml": "ab",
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
		{
			Path: "a/resources/api",
		},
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
		"a/resources/api/new.yaml": "ab", "a/resources/other.yaml": "a", "a/build.gradle": "ab",
		"README.md": "b", "CHANGELOG.md": "", "guide/deep/page.md": "b", "fixtures/a.csv": "ab",
		"b/src/main/linked/A.kt": "ab", "b/src/main/B.kt": "b", "NOTICE": "a",
		"news-2.md": "b", "a/NEWS.md": "", "a/version.txt": "ab", "notes/gone/page.md": "b", "a/src/main/A.kt": "a",
		"a/src/main/shared/A.kt": "ab", "b/resources/for-logic/a.txt": "ab",
	} {
		a, before, after := m.NewAffected(), m.Fingerprints(
			map[string]string{file: "old"},
			Surroundings{},
		), m.Fingerprints(
			map[string]string{file: "new"},
			Surroundings{},
		)
		a.AddFile(file)
		Equal(t, file, reached(a), want)
		for _, name := range []string{"a", "b"} {
			Equal(
				t,
				file+" changes the fingerprint of "+name,
				before.Of(":"+name+":test") != after.Of(":"+name+":test"),
				strings.Contains(want, name),
			)
		}
	}
	outside := New(smallBuild(), nil, checkout{links: map[string][]string{"a/resources": {"../data"}}})
	Equal(t, "never reused, for a link that leaves the repository", reached(outside.Changing()), "a")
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
	for _, tc := range [][4]string{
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
		a.AddCatalog("libs.versions.toml", before, strings.Replace(before, tc[0], tc[1], 1), tc[2])
		Equal(t, fmt.Sprint(tc[:3]), reached(a), tc[3])
	}
}

func FuzzCatalogs(f *testing.F) {
	const catalog = "[versions]\na = '1'\n[libraries]\nb = { module = 'g:b', version.ref = 'a' }\nc = 'g:c:1'\n[bundles]\nd = ['b']\n[plugins]\ne = 'p:1'\n"
	f.Add(catalog, strings.Replace(catalog, "'1'", "'2'", 1), "libs.versions.a")
	f.Fuzz(func(t *testing.T, before, after, buildLogic string) {
		changedLibraries(before, after, buildLogic)
		if libraries, _ := changedLibraries(
			before,
			before,
			buildLogic,
		); len(libraries) > 0 &&
			!strings.Contains(before, "nan") {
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
