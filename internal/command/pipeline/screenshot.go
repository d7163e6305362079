package pipeline

import (
	"context"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/device"
	"github.com/kmp-test-action/kmp-test-action/internal/system/screenshot"
)

// The time between two frames. A page's is virtual, and passes at once.
const frameInterval = time.Second

// Screen is what to photograph: one of a page, an Android device and a simulator.
type Screen struct {
	URL, Serial, Simulator string
	File                   string
	Tolerance              *float64
	Attempts               int
}

func (p *Pipeline) screenshot(ctx context.Context) error {
	machine, screen := device.Machine{Env: p.Env, Host: p.Host}, p.Screen
	frame := func(ctx context.Context) ([]byte, error) { return machine.SimulatorScreenshot(ctx, screen.Simulator) }
	if screen.Serial != "" {
		android, err := machine.Attached(ctx, screen.Serial)
		if err != nil {
			return err
		}
		defer android.Release(ctx)
		frame = android.Screenshot
	}
	settled, attempts, err := screenshot.Settle(func(attempt int) ([]byte, error) {
		if screen.URL != "" {
			// Uneven steps, so that an animation with a round period is not caught at the same point each time.
			return machine.PageScreenshot(ctx, screen.URL, time.Duration(attempt)*frameInterval*1137/1000)
		}
		if attempt > 1 {
			time.Sleep(frameInterval)
		}
		return frame(ctx)
	}, *screen.Tolerance, screen.Attempts)
	if err != nil {
		return err
	}
	p.Result.Screenshot = &result.Screenshot{File: screen.File, Attempts: attempts}
	return store.Write(p.workspace.Destination(screen.File), settled)
}
