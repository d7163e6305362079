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
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
)

type agent struct {
	*sdk.ClientSession
	t *testing.T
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
	a := agent{t: t}
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil)
	var err error
	a.ClientSession, err = client.Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	Must(t, err)
	t.Cleanup(func() { Must(t, a.Close()) })
	return a
}

// call returns the answer's text, and all that the client was sent.
func (a agent) call(tool, arguments string) (text, whole string) {
	a.t.Helper()
	params := &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}
	answer, err := a.CallTool(a.t.Context(), params)
	Must(a.t, err)
	sent, err := json.Marshal(answer)
	Must(a.t, err)
	return answer.Content[0].(*sdk.TextContent).Text, string(sent)
}

var skillRow = regexp.MustCompile("(?m)^\\| (.*?) \\| `(\\w+) (\\{.*?)` \\| `(.*)` \\|$")

func TestAnAgentFixesTheShop(t *testing.T) {
	b := shop(t)
	a := newAgent(b, t)
	b.Edit(cartTest, "assertEquals(2, cart.count())", "assertEquals(3, cart.count())")
	red, whole := a.call("run_changed", "{}")
	tokens, err := codec.NewCl100kBase().Count(whole)
	Must(t, err)
	t.Logf("%d tokens: %s", tokens, red)
	Contains(t, red, `"status":"tests-failed"`, cartTest, fmt.Sprint(`"line":`, b.LineOf(cartTest, "assertEquals(3")))
	Equal(t, "under 500 tokens", tokens < 500, true)

	// The skill's table shows a call and part of its answer, in the order of such a session.
	skill := Dir{T: t, Root: ProjectRoot()}.Read("skills/kmp-test/SKILL.md")
	shown := sets.Set{}
	for _, row := range skillRow.FindAllStringSubmatch(skill, -1) {
		purpose, tool := row[1], row[2]
		arguments, answer := row[3], row[4]
		if strings.Contains(purpose, "After the fix") {
			b.Edit(cartTest, "assertEquals(3, cart.count())", "assertEquals(1 + 1, cart.count())")
		}
		text, _ := a.call(tool, arguments)
		Contains(t, text, answer)
		shown.Add(tool)
	}
	tools, err := a.ListTools(t.Context(), nil)
	Must(t, err)
	for _, tool := range tools.Tools {
		Equal(t, tool.Name+" is in the skill's table", shown[tool.Name], true)
	}
	for _, command := range regexp.MustCompile(`(?m)^kmp-test (.*)$`).FindAllStringSubmatch(skill, -1) {
		clitest.Parse(t, b.Text(strings.Fields(command[1])...)).OK()
	}
}

func TestCancellingACallStopsItsBuild(t *testing.T) {
	b := basic(t)
	const hang = `try { new java.io.File("../hanging").createNewFile(); Thread.sleep(600_000); } catch (Exception e) {}`
	b.Edit(sumsTest, addsZero, hang)
	a := newAgent(b, t)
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
