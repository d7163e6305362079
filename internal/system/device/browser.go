package device

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// Chrome finds Chrome or Chromium, or returns "".
func (m Machine) Chrome() string {
	if named := m.Env["CHROME_BIN"]; named != "" {
		return named
	}
	for _, name := range []string{"google-chrome", "google-chrome-stable", "chromium", "chromium-browser"} {
		if found := lookPath(m.Env, name); found != "" {
			return found
		}
	}
	for _, path := range []string{
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		"/Applications/Chromium.app/Contents/MacOS/Chromium",
		filepath.Join(m.Env["ProgramFiles"], "Google", "Chrome", "Application", "chrome"),
	} {
		if found := executable(path); filepath.IsAbs(found) {
			return found
		}
	}
	return ""
}

// Chrome refuses to start as root with its sandbox on.
func needsNoSandbox() bool { return os.Geteuid() == 0 }

// ChromeForKarma returns the variable that points Kotlin's browser tests at Chrome. It is empty when the
// user has set it, and when there is no Chrome, since the build may use another browser.
// As root it names a script at wrapperPath, because Karma takes no flags from the environment.
func (m Machine) ChromeForKarma(wrapperPath string) (proc.Env, error) {
	chrome := m.Chrome()
	if chrome == "" || m.Env["CHROME_BIN"] != "" {
		return proc.Env{}, nil
	}
	if !needsNoSandbox() {
		return proc.Env{"CHROME_BIN": chrome}, nil
	}
	script := "#!/bin/sh\nexec '" + strings.ReplaceAll(chrome, "'", `'\''`) + "' --no-sandbox \"$@\"\n"
	if err := store.Write(wrapperPath, []byte(script)); err != nil {
		return nil, err
	}
	return proc.Env{"CHROME_BIN": wrapperPath}, os.Chmod(wrapperPath, 0o755)
}

// OpenPage shows a file in the user's browser, which outlives this program.
func (m Machine) OpenPage(file string) error {
	opener := []string{"xdg-open"}
	switch {
	case m.Env["BROWSER"] != "":
		opener = []string{m.Env["BROWSER"]}
	case m.Host == project.MacOS || m.Host == project.MacOSX64:
		opener = []string{"open"}
	case strings.HasPrefix(string(m.Host), "windows"):
		opener = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	return proc.Command{Args: append(opener, file), Env: m.Env}.Detach()
}

// PageScreenshot photographs a page as it is after some time. The time is virtual, so waiting costs little.
func (m Machine) PageScreenshot(ctx context.Context, url string, after time.Duration) ([]byte, error) {
	chrome := m.Chrome()
	if chrome == "" {
		return nil, result.Errorf(
			result.BrowserNotFound,
			"Neither Chrome nor Chromium was found. Install one, or name it in CHROME_BIN.",
		)
	}
	return throughFile(func(file string) error {
		args := []string{
			chrome,
			"--headless",
			"--disable-gpu",
			"--no-first-run",
			"--disable-background-networking",
			"--disable-component-update",
			"--disable-sync",
			"--hide-scrollbars",
			"--window-size=1280,800",
			"--user-data-dir=" + filepath.Dir(file),
			"--screenshot=" + file,
			fmt.Sprint("--virtual-time-budget=", after.Milliseconds()),
		}
		if needsNoSandbox() {
			args = append(args, "--no-sandbox")
		}
		ctx, cancel := context.WithTimeout(ctx, callLimit)
		defer cancel()
		var said strings.Builder
		_, err := proc.Command{Args: append(args, url), Env: m.Env}.Run(ctx, &said)
		// Chrome would photograph its own error page.
		if _, reason, failed := strings.Cut(said.String(), "Page load failed: "); failed {
			reason, _, _ = strings.Cut(reason, "\n")
			return fmt.Errorf("the page did not load: %s", reason)
		}
		return err
	})
}
