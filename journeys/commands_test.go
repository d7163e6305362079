package journeys

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/kmp-test-action/kmp-test-action/internal/cli"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// commands are those that doc.go describes.
var commands = map[string]func(ts *testscript.TestScript, fails bool, args []string){
	"java":          javaBuild,
	"sample":        sampleBuild,
	"kmp-test":      kmpTest,
	"kmp-test-text": kmpTestText,
	"want":          want,
	"gradle":        plainGradle,
	"commit":        commit,
	"test-class":    testClass,
	"write":         writeFile,
	"append":        appendToFile,
	"replace":       replaceInFile,
	"during-launch": duringLaunch,
	"slow-history":  slowHistory,
	"shards":        runShards,
	"pull-request":  pullRequest,
	"golden":        compareView,
}

var variableName = regexp.MustCompile(`(?m)^(\w+)=`)

// environ lists the script's variables, which testscript only gives to a program.
func environ(ts *testscript.TestScript) []string {
	ts.Check(ts.Exec("env"))
	var entries []string
	for _, name := range variableName.FindAllStringSubmatch(ts.ReadFile("stdout"), -1) {
		if value := ts.Getenv(name[1]); value != "" {
			entries = append(entries, name[1]+"="+value)
		}
	}
	return entries
}

func kmpTest(ts *testscript.TestScript, fails bool, args []string) {
	out := call(ts, args)
	fmt.Fprint(ts.Stdout(), out.Stdout)
	fmt.Fprint(ts.Stderr(), out.Stderr)
	if (out.ExitCode != 0) != fails {
		ts.Fatalf("it exited with %d", out.ExitCode)
	}
}

func kmpTestText(ts *testscript.TestScript, fails bool, args []string) {
	for _, name := range []string{"KMP_TEST_JSON", "KMP_TEST_VERBOSITY"} {
		defer ts.Setenv(name, ts.Getenv(name))
		ts.Setenv(name, "")
	}
	kmpTest(ts, fails, args)
}

func call(ts *testscript.TestScript, args []string) clitest.Output {
	j := of(ts)
	var stdout, stderr bytes.Buffer
	exitCode := cli.Main(cli.Host{
		Args: args, Environ: environ(ts), Dir: ts.MkAbs("."), Stdout: &stdout, Stderr: &stderr,
		Now: time.Now, OS: "linux", Arch: "amd64", Gradle: j.tape,
	})
	ts.Check(j.tape.Mismatch())
	out := clitest.Output{ExitCode: exitCode, Stdout: stdout.String(), Stderr: stderr.String()}
	j.printed = out.Stdout
	if strings.HasPrefix(out.Stdout, "{") {
		clitest.Parse(j.t, out)
		j.envelope = out.Stdout
	}
	return out
}

func want(ts *testscript.TestScript, differs bool, args []string) {
	got := values(gjson.Get(of(ts).envelope, args[0]))
	if slices.Equal(got, args[1:]) == differs {
		ts.Fatalf("%s is %q\nerrors: %s", args[0], got, gjson.Get(of(ts).envelope, "errors"))
	}
}

func values(found gjson.Result) []string {
	if !found.IsArray() && found.Type != gjson.Null {
		return []string{found.String()}
	}
	var all []string
	for _, item := range found.Array() {
		all = append(all, values(item)...)
	}
	return all
}

func plainGradle(ts *testscript.TestScript, fails bool, args []string) {
	command := proc.Command{
		Args: append([]string{ts.MkAbs("gradlew"), "--console=plain"}, args...),
		Dir:  ts.MkAbs("."),
		Env:  proc.ParseEnv(environ(ts)),
	}
	exitCode, err := of(ts).tape.Launch(context.Background(), command, ts.Stdout())
	ts.Check(err)
	if (exitCode != 0) != fails {
		ts.Fatalf("it exited with %d", exitCode)
	}
}

func duringLaunch(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	of(ts).tape.During = func() { repository(ts).Write(args[1], text) }
}

func slowHistory(ts *testscript.TestScript, _ bool, tasks []string) {
	timings := history.Timings{
		Format: history.Format,
		Tasks:  map[string]history.TaskTiming{},
		Hosts:  map[string]history.HostTiming{"linux": {Workers: 1}},
	}
	for _, entry := range tasks {
		task, classes, _ := strings.Cut(entry, "=")
		timing := history.TaskTiming{Seconds: result.Ptr(600.0), Classes: map[string]float64{}}
		names := strings.FieldsFunc(classes, func(r rune) bool { return r == ',' })
		for _, class := range names {
			timing.Classes[class] = 600 / float64(len(names))
		}
		timings.Tasks[task] = timing
	}
	text, err := json.Marshal(timings)
	ts.Check(err)
	testkit.Dir{T: of(ts).t, Root: ts.Getenv("OUT")}.Write("history/shared/timings.json", string(text))
}

func runShards(ts *testscript.TestScript, _ bool, flags []string) {
	out := ts.Getenv("OUT")
	for _, id := range values(gjson.Get(of(ts).envelope, "plan.shards.#.id")) {
		removeBuildFolders(ts)
		args := []string{"run", "--plan", out + "/plan.json", "--shard", id, "--out", out + "/results"}
		call(ts, append(args, flags...))
	}
}

// removeBuildFolders makes the checkout clean, as a new runner's is. It keeps the compiled build logic.
func removeBuildFolders(ts *testscript.TestScript) {
	dirs, err := doublestar.FilepathGlob(filepath.Join(of(ts).root, "{,*/,*/*/}build"))
	ts.Check(err)
	for _, dir := range dirs {
		if !strings.Contains(dir, "/build-logic/") && !strings.Contains(dir, "/buildSrc/") {
			ts.Check(os.RemoveAll(dir))
		}
	}
}
