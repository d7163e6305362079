// Package photo has the command screenshot, which photographs a screen once it has settled.
package photo

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/device"
	"github.com/kmp-test-action/kmp-test-action/internal/system/screenshot"
)

const (
	deviceFrameInterval = time.Second
	// A page's time is virtual, and passes at once. The step is uneven,
	// so that an animation with a round period is not caught at the same point each time.
	pageFrameInterval = 1137 * time.Millisecond
)

// Screenshot photographs one of a page, an Android device and a simulator.
type Screenshot struct {
	URL       string          `everyday:"" name:"url" placeholder:"URL" sources:"input,env" help:"Page to photograph in headless Chrome."`
	Serial    string          `everyday:"" name:"android" placeholder:"SERIAL" sources:"input,env" help:"Attached Android device to photograph, or auto for the only one."`
	Simulator string          `everyday:"" name:"ios" placeholder:"UDID" sources:"input,env" help:"Booted simulator to photograph, by UDID or name, or booted for the only one."`
	File      string          `everyday:"" type:"path" default:"screenshot.png" placeholder:"FILE" sources:"input,env" help:"PNG file to write."`
	Tolerance options.Percent `everyday:"" default:"0.1" placeholder:"PERCENT" help:"Share of the pixels that may differ between two frames of a settled screen."`
	Attempts  int             `everyday:"" default:"10" placeholder:"N" help:"Most frames to take."`
}

// Check implements options.Checked.
func (c *Screenshot) Check(checker *options.Checker) {
	given := slices.DeleteFunc([]string{c.URL, c.Serial, c.Simulator}, func(value string) bool { return value == "" })
	if len(given) != 1 {
		checker.Add("--url", "give exactly one of --url, --android and --ios.")
	}
	address, err := url.Parse(c.URL)
	if c.URL != "" && (err != nil || !slices.Contains([]string{"http", "https", "file"}, address.Scheme)) {
		checker.Add("--url", "%q does not start with http://, https:// or file://.", c.URL)
	}
	if c.Attempts < 2 {
		checker.Add("--attempts", "it takes two frames to see that nothing moves.")
	}
}

// Run implements session.Command.
func (c *Screenshot) Run(ctx context.Context, s *session.Session) error {
	s.Sinks.Summary = true
	machine := device.Machine{Env: s.Env, Host: s.Host}
	var frame func(attempt int) ([]byte, error)
	switch {
	case c.URL != "":
		frame = func(attempt int) ([]byte, error) {
			return machine.PageScreenshot(ctx, c.URL, time.Duration(attempt)*pageFrameInterval)
		}
	case c.Serial != "":
		android, err := machine.Attached(ctx, c.Serial)
		if err != nil {
			return err
		}
		defer android.Release(ctx)
		frame = paced(func() ([]byte, error) { return android.Screenshot(ctx) })
	default:
		frame = paced(func() ([]byte, error) { return machine.SimulatorScreenshot(ctx, c.Simulator) })
	}
	settled, attempts, err := screenshot.Settle(frame, *c.Tolerance.Value, c.Attempts)
	if err != nil {
		return err
	}
	s.Result.Screenshot = &result.Screenshot{File: c.File, Attempts: attempts}
	return store.Write(s.Workspace.Destination(c.File), settled)
}

// paced waits between a device's frames.
func paced(take func() ([]byte, error)) func(attempt int) ([]byte, error) {
	return func(attempt int) ([]byte, error) {
		if attempt > 1 {
			time.Sleep(deviceFrameInterval)
		}
		return take()
	}
}
