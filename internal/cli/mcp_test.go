package cli_test

import (
	"context"
	"encoding/json"
	"io"
	"strconv"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/kmp-test-action/kmp-test-action/internal/cli"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	model "github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

// agent is a client of kmp-test mcp.
type agent struct {
	t       *testing.T
	session *sdk.ClientSession
	// progress gets the message of each notification.
	progress chan string
}

// newAgent serves within this process, over pipes, until the test ends.
func newAgent(t *testing.T, c clitest.Call) agent {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	serve := func(host cli.Host) int {
		defer serverOut.Close()
		host.Stdin, host.Stdout = serverIn, serverOut
		return cli.Main(host)
	}
	ended := make(chan clitest.Output, 1)
	go func() { ended <- c.Through(serve, "mcp") }()

	progress := make(chan string, 100)
	onProgress := func(_ context.Context, note *sdk.ProgressNotificationClientRequest) {
		progress <- note.Params.Message
	}
	options := &sdk.ClientOptions{ProgressNotificationHandler: onProgress}
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, options)
	session, err := client.Connect(t.Context(), &sdk.IOTransport{Reader: clientIn, Writer: clientOut}, nil)
	Must(t, err)
	t.Cleanup(func() {
		Must(t, session.Close())
		Equal(t, "the server's exit code", (<-ended).ExitCode, 0)
	})
	return agent{t: t, session: session, progress: progress}
}

func (a agent) call(tool, arguments string, wantError bool) string {
	a.t.Helper()
	params := &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}
	params.Meta = sdk.Meta{"progressToken": "p"}
	answer, err := a.session.CallTool(a.t.Context(), params)
	Must(a.t, err)
	text := answer.Content[0].(*sdk.TextContent).Text
	if answer.IsError != wantError {
		a.t.Fatalf("%s %s: the answer's isError is %t: %s", tool, arguments, answer.IsError, text)
	}
	return text
}

// ask returns the answer to a call that must succeed.
func (a agent) ask(tool, arguments string) gjson.Result {
	a.t.Helper()
	return gjson.Parse(a.call(tool, arguments, false))
}

// refusal returns the error of a call that must be refused.
func (a agent) refusal(tool, arguments string) string {
	a.t.Helper()
	return a.call(tool, arguments, true)
}

// wantField compares a part of an answer, as JSON.
func wantField(t *testing.T, answer gjson.Result, path, want string) {
	t.Helper()
	Equal(t, path+" of "+answer.Raw, answer.Get(path).Raw, want)
}

func TestEveryToolIsListedWithTheTypeOfItsAnswer(t *testing.T) {
	t.Parallel()
	listed, err := newAgent(t, folder(t, nil)).session.ListTools(t.Context(), nil)
	Must(t, err)
	var names []string
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
		Equal(t, tool.Name+" has an output schema", tool.OutputSchema != nil, true)
	}
	want := []string{"describe", "get_failure", "list_uncovered", "rank_risk", "run_all", "run_changed", "run_test"}
	Equal(t, "tools", names, want)
}

func TestTheToolDescribe(t *testing.T) {
	t.Parallel()
	a := newAgent(t, newCalculator(t).Call)
	wantField(t, a.ask("describe", `{}`), "modules.#.name", `[":","app","calc"]`)
	wantField(t, a.ask("describe", `{"module": "app"}`), "modules.#.depends_on", `[["calc"]]`)
	Contains(t, a.refusal("describe", `{"module": "absent"}`), "absent")
}

func TestAToolRefusesANameOfTwoModules(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.gradle.adjust = func(modules []model.Module) {
		modules[1].Path = ":a:util"
		modules[2].Path = ":b:util"
	}
	Contains(t, newAgent(t, c.Call).refusal("run_all", `{"module": "util"}`), "ambiguous_module", "a:util, b:util")
}

func TestTheToolRunAll(t *testing.T) {
	t.Parallel()
	a := newAgent(t, newCalculator(t).Call)
	Equal(t, "answer", a.ask("run_all", `{}`).Raw, `{"failed":0,"line_coverage":66.67,"passed":3,"status":"ok"}`)
	Equal(t, "counts alone", a.ask("run_all", `{"verbosity": "none"}`).Raw, `{"failed":0,"passed":3,"status":"ok"}`)
	wantField(t, a.ask("run_all", `{"module": "app"}`), "passed", "1")
	Contains(t, a.refusal("run_all", `{"test_type": "cobol"}`), "invalid_flag_value")
}

func TestAToolTellsOfItsProgress(t *testing.T) {
	t.Parallel()
	a := newAgent(t, newCalculator(t).Call)
	a.ask("run_all", `{"module": "app"}`)
	for _, want := range []string{"Planned", ":app:test executed"} {
		select {
		case got := <-a.progress:
			Equal(t, "notification", got, want)
		case <-time.After(time.Minute):
			t.Fatalf("%q never came", want)
		}
	}
}

func TestTheToolRunChanged(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	a := newAgent(t, c.Call)
	idle := a.ask("run_changed", `{"base": "HEAD"}`)
	wantField(t, idle, "passed", "0")
	Equal(t, "a note says why nothing ran", idle.Get("note").Exists(), true)

	c.Append(appTestFile, "\n")
	wantField(t, a.ask("run_changed", `{}`), "passed", "1")

	c.breakAdd()
	red := a.ask("run_changed", `{}`)
	wantField(t, red, "status", `"tests-failed"`)
	wantField(t, red, "failures.#.test", `["demo.CalcTest.adds"]`)
	wantField(t, red, "failures.0.file", strconv.Quote(calcTestFile))
	wantField(t, red, "failures.0.line", strconv.Itoa(assertionLine))
	wantField(t, red, "failures.0.trace", "")
	Contains(t, a.ask("run_changed", `{"verbosity": "full"}`).Get("failures.0.trace").Str, "CalcTest.java")
}

func TestAToolGivesThePlaceOfACompileError(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.Edit(calcFile, "a * 2", "???")
	a := newAgent(t, c.Call)
	broken := a.ask("run_all", `{}`)
	wantField(t, broken, "status", `"compile-failed"`)
	wantField(t, broken, "failures.0.file", strconv.Quote(calcFile))
	wantField(t, broken, "failures.0.line", strconv.Itoa(c.LineOf(calcFile, "???")))
	Contains(t, a.refusal("list_uncovered", `{}`), "coverage_data_unavailable")
}

func TestTheToolRunTest(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.breakAdd()
	a := newAgent(t, c.Call)
	Equal(t, "answer", a.ask("run_test", `{"test": "doubles"}`).Raw, `{"failed":0,"passed":1,"status":"ok"}`)
	wantField(t, a.ask("run_test", `{"test": "CalcTest.adds"}`), "failed", "1")
	Contains(t, a.refusal("run_test", `{"test": "*s"}`), "ambiguous_test")
	Contains(t, a.refusal("run_test", `{"test": " "}`), "Name a test")
}

func TestTheToolGetFailure(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.breakAdd()
	a := newAgent(t, c.Call)
	Contains(t, a.refusal("get_failure", `{"test": "adds"}`), "No run has left a result")

	a.ask("run_all", `{}`)
	failure := a.ask("get_failure", `{"test": "adds"}`).Get("failures.0")
	Contains(t, failure.Get("trace").Str, "expected 3", "CalcTest.java")
	Contains(t, failure.Get("source").Str, "4:     @Test void adds()", "5>         assertEquals(3,")
	Contains(t, a.refusal("get_failure", `{"test": "doubles"}`), "did not fail")
}

func TestGetFailureKnowsARunFromTheCommandLine(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.breakAdd()
	c.JSON("parallel")
	wantField(t, newAgent(t, c.Call).ask("get_failure", `{"test": "adds"}`), "failures.#.cause", `["expected 3"]`)
}

func TestTheToolListUncovered(t *testing.T) {
	t.Parallel()
	a := newAgent(t, newCalculator(t).Call)
	wantField(t, a.ask("list_uncovered", `{"module": "calc"}`), "methods.#.method", `["Calc.negate"]`)
	counts := a.ask("list_uncovered", `{"verbosity": "none"}`)
	Equal(t, "counts alone", counts.Raw, `{"branch_line_count":0,"method_count":1,"status":"ok"}`)
	Contains(t, a.refusal("list_uncovered", `{"module": "app"}`), "coverage_data_unavailable")
}

func TestTheToolRankRisk(t *testing.T) {
	t.Parallel()
	ranking := newAgent(t, newCalculator(t).Call).ask("rank_risk", `{"verbosity": "full"}`)
	wantField(t, ranking, "methods.#.method", `["Calc.negate"]`)
	wantField(t, ranking, "methods.0.dependents", "1")
}
