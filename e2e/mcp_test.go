//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
)

type agent struct {
	*sdk.ClientSession
	t        *testing.T
	progress *atomic.Int32
}

// newAgent starts the server as the plugin's manifest says to.
func newAgent(b build, t *testing.T) agent {
	var plugin struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	Must(t, json.Unmarshal([]byte(Dir{T: t, Root: ProjectRoot()}.Read(".claude-plugin/plugin.json")), &plugin))
	cmd := exec.Command(binary(t, plugin.MCPServers["kmp-test"].Command), plugin.MCPServers["kmp-test"].Args...)
	cmd.Dir, cmd.Env = b.Root, clitest.Environ()
	a := agent{t: t, progress: &atomic.Int32{}}
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *sdk.ProgressNotificationClientRequest) { a.progress.Add(1) },
	})
	var err error
	a.ClientSession, err = client.Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	Must(t, err)
	t.Cleanup(func() { Must(t, a.Close()) })
	return a
}

// call returns the answer's text, and all that the client was sent.
func (a agent) call(tool, arguments string) (text, whole string) {
	a.t.Helper()
	params := &sdk.CallToolParams{
		Name:      tool,
		Arguments: json.RawMessage(arguments),
		Meta:      sdk.Meta{"progressToken": "p"},
	}
	answer, err := a.CallTool(a.t.Context(), params)
	Must(a.t, err)
	sent, err := json.Marshal(answer)
	Must(a.t, err)
	return answer.Content[0].(*sdk.TextContent).Text, string(sent)
}

func TestAnAgentFixesTheShop(t *testing.T) {
	b := shop(t)
	a := newAgent(b, t)
	b.Edit(cartTest, "assertEquals(2, cart.count())", "assertEquals(3, cart.count())")
	red, whole := a.call("run_changed", "{}")
	tokens, err := codec.NewCl100kBase().Count(whole)
	Must(t, err)
	t.Logf("%d tokens: %s", tokens, red)
	Contains(t, red, `"status":"tests-failed"`, cartTest, fmt.Sprint(`"line":`, b.LineOf(cartTest, "assertEquals(3")))
	Equal(t, "under 500 tokens, with progress", []bool{tokens < 500, a.progress.Load() >= 2}, []bool{true, true})

	// The skill's table shows a call and part of its answer, in the order of such a session.
	skill := Dir{T: t, Root: ProjectRoot()}.Read("skills/kmp-test/SKILL.md")
	shown := sets.Set{}
	for _, row := range regexp.MustCompile("(?m)^\\| (.*?) \\| `(\\w+) (\\{.*?)` \\| `(.*)` \\|$").FindAllStringSubmatch(skill, -1) {
		if strings.Contains(row[1], "After the fix") {
			b.Edit(cartTest, "assertEquals(3, cart.count())", "assertEquals(1 + 1, cart.count())")
		}
		text, _ := a.call(row[2], row[3])
		Contains(t, text, row[4])
		shown[row[2]] = true
	}
	tools, err := a.ListTools(t.Context(), nil)
	Must(t, err)
	for _, tool := range tools.Tools {
		Equal(
			t,
			tool.Name+" is shown and typed",
			[]bool{shown[tool.Name], tool.OutputSchema != nil},
			[]bool{true, true},
		)
	}
	for _, command := range regexp.MustCompile(`(?m)^kmp-test (.*)$`).FindAllStringSubmatch(skill, -1) {
		clitest.Parse(t, b.Text(strings.Fields(command[1])...)).OK()
	}
	counts, _ := a.call("run_all", `{"verbosity": "none"}`)
	Equal(t, "verbosity none", counts, `{"failed":0,"passed":13,"skipped":1,"status":"ok"}`)
}

func TestCancellingACallStopsItsBuild(t *testing.T) {
	b := basic(t)
	b.Append("settings.gradle", "include 'a:util', 'b:util'\n")
	b.Write("a/util/build.gradle", "")
	b.Write("b/util/build.gradle", "")
	a := newAgent(b, t)
	refused, whole := a.call("run_all", `{"module": "util"}`)
	Contains(t, refused+whole, "ambiguous_module", "a:util, b:util", `"isError":true`)

	b.Edit(
		sumsTest,
		addsZero,
		`try { new java.io.File("../hanging").createNewFile(); Thread.sleep(600_000); } catch (Exception e) {}`,
	)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := a.CallTool(ctx, &sdk.CallToolParams{Name: "run_test", Arguments: map[string]any{"test": "addsZero"}})
		ended <- err
	}()
	waitFor(t, func() bool { return len(b.glob("hanging")) > 0 })
	Equal(t, "test JVMs", workersIn(b), 1)
	cancel()
	Equal(t, "cancelled", errors.Is(<-ended, context.Canceled), true)
	waitFor(t, func() bool { return workersIn(b) == 0 })
	next, _ := a.call("run_test", `{"test": "UpperTest"}`)
	Contains(t, next, `"status":"ok"`)
}
