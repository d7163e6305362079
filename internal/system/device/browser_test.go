//go:build linux

package device

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

func TestKarmaIsPointedAtTheChromeOnThePath(t *testing.T) {
	machine, lab := newMachine(t)
	writeProgram(lab, "chromium", `echo "chromium $*"`)
	env, err := machine.ChromeForKarma(lab.Path("wrapper"))
	Must(t, err)
	said, err := machine.output(t.Context(), env["CHROME_BIN"], "--headless")
	Must(t, err)
	Contains(t, string(said), "chromium", "--headless")
}

func TestTheUsersOwnChromeIsLeftAlone(t *testing.T) {
	env, err := Machine{Env: proc.Env{"CHROME_BIN": "mine"}}.ChromeForKarma(filepath.Join(t.TempDir(), "wrapper"))
	Must(t, err)
	Equal(t, "variables", env, nil)
}

func TestAPageIsPhotographedThroughAFile(t *testing.T) {
	machine, lab := newMachine(t)
	writeProgram(lab, "chromium", `for arg; do case $arg in --screenshot=*) printf pixels >"${arg#*=}";; esac; done`)
	frame, err := machine.PageScreenshot(t.Context(), "file:///page.html", time.Second)
	Must(t, err)
	Equal(t, "frame", string(frame), "pixels")
}

func TestAPageThatDoesNotLoadIsNotPhotographed(t *testing.T) {
	machine, lab := newMachine(t)
	writeProgram(lab, "chromium", `echo "Page load failed: net::ERR_FILE_NOT_FOUND"`)
	_, err := machine.PageScreenshot(t.Context(), "file:///page.html", time.Second)
	Contains(t, fmt.Sprint(err), "the page did not load: net::ERR_FILE_NOT_FOUND")
}
