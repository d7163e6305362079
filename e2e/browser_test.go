//go:build e2e

package e2e

import (
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestABrowserLegOfTheShopFindsChromium(t *testing.T) {
	const moneyTest = "core/money/src/commonTest/kotlin/shop/money/MoneyTest.kt"
	b := shop(t)
	b.Append(
		"core/money/build.gradle.kts",
		Dir{T: t, Root: ProjectRoot()}.Read("e2e/testdata/dependencies/browser.gradle.kts"),
	)
	b.Edit(moneyTest, "Money(350)", "Money(351)")
	e := b.With("CHROME_BIN=").
		JSON("parallel", "--test-type", "js", "--exclude-task", "jsNodeTest", "--retries", "1").
		Want(1, result.TestsFailed, result.ModuleFailed)
	failure := e.Failures()[0]
	Equal(
		t,
		"failure",
		[]any{counts(e), failure.Tasks, place(failure.Place)},
		[]any{[3]int{4, 1, 0}, []string{"jsBrowserTest"}, b.at(moneyTest, "fun addsCents")},
	)
	Equal(
		t,
		"tests in the retry",
		strings.Count(b.Read(b.glob("**/last-run/*/junit/*-retry-1/*.xml")[0]), "<testcase"),
		1,
	)
}

func TestScreenshotOfAPage(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		steps := map[string]int{"/settles": 25, "/restless": 1e6}[r.URL.Path]
		if steps > 0 {
			fmt.Fprintf(
				w,
				`<body style="margin:0"><div id="bar" style="height:200px;width:0;background:red"></div><script>
				let step = 0; setInterval(() => { if (step < %d) bar.style.width = 20 * ++step + "px" }, 100)</script>`,
				steps,
			)
		}
	}))
	defer server.Close()
	c := clitest.Call{Dir: NewDir(t, nil)}
	e := c.JSON("screenshot", "--url", server.URL+"/settles").OK()
	frame, err := png.Decode(strings.NewReader(c.Read("screenshot.png")))
	Must(t, err)
	if _, green, _, _ := frame.At(495, 100).RGBA(); green != 0 || e.Screenshot.Attempts < 3 {
		t.Errorf("after %d frames the bar has not reached its end", e.Screenshot.Attempts)
	}
	c = c.With("KMP_TEST_ATTEMPTS=2", "KMP_TEST_FILE=other.png")
	c.JSON("screenshot", "--url", server.URL+"/blank").Want(3, result.EnvironmentError, result.ScreenshotBlank)
	c.JSON("screenshot", "--url", server.URL+"/restless").Want(3, result.EnvironmentError, result.ScreenshotUnsettled)
	Equal(t, "refused frames that were saved", build{c}.glob("other.png"), nil)
	c.JSON("screenshot", "--url", server.URL+"/restless", "--tolerance", "10").OK()
	server.Close()
	c.JSON("screenshot", "--url", server.URL).Want(3, result.EnvironmentError, result.ScreenshotFailed)
}
