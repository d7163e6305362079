package terminal

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/view/wording"
)

const (
	redrawInterval = 250 * time.Millisecond
	eraseLine      = "\r\x1b[K"
)

// Progress writes a line for each leg that ends. On a terminal it also keeps a status line up to date.
type Progress struct {
	out   io.Writer
	style Style
	// width is 0 when the output is not a terminal.
	width int

	mu          sync.Mutex
	phase       string
	since       time.Time
	running     []string
	done, total int
}

// NewProgress returns a Progress for a terminal of the given width. A width of 0 means a pipe or a file.
func NewProgress(out io.Writer, style Style, width int) *Progress {
	return &Progress{out: out, style: style, width: width}
}

// Begin announces a phase with this many legs, and returns the function that ends it.
func (p *Progress) Begin(phase string, legs int) (end func()) {
	p.phase = phase
	p.since = time.Now()
	p.running = nil
	p.done = 0
	p.total = legs
	if p.width == 0 {
		fmt.Fprintln(p.out, phase)
		return func() {}
	}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			p.update(func() {})
			select {
			case <-stop:
				fmt.Fprint(p.out, eraseLine)
				return
			case <-time.After(redrawInterval):
			}
		}
	}()
	return func() {
		close(stop)
		<-stopped
	}
}

// OnEvent adds a leg that starts to the status line, and writes a line for a leg that ends.
func (p *Progress) OnEvent(event events.Event) {
	switch {
	case event.Kind == events.LegStarted:
		p.update(func() { p.running = append(p.running, event.Task) })
	case event.Kind == events.LegEnded && event.DurationMS != nil:
		p.update(func() {
			p.done = min(p.total, p.done+1)
			p.running = slices.DeleteFunc(p.running, func(task string) bool { return task == event.Task })
			fmt.Fprintln(p.out, p.legLine(event))
		})
	}
}

// Say writes a line between phases.
func (p *Progress) Say(text string) { fmt.Fprintln(p.out, inert(wording.OneLine(text))) }

func (p *Progress) legLine(event events.Event) string {
	verdict := p.style.paint(green, "ok     ")
	outcome := shardfile.Outcome(event.Outcome)
	detail := strings.ReplaceAll(event.Outcome, "_", " ")
	if outcome == shardfile.Executed || outcome == shardfile.Failed {
		detail = wording.Duration(*event.DurationMS)
	}
	tests := cmp.Or(event.Tests, &result.Tests{})
	if event.Tests != nil {
		detail = wording.Count(tests.Total, "test") + ", " + detail
	}
	switch {
	case tests.Failed > 0:
		verdict = p.style.paint(red, "FAILED ")
		detail = fmt.Sprintf("%d of %s", tests.Failed, detail)
	case outcome == shardfile.Failed:
		verdict = p.style.paint(red, "FAILED ")
	case tests.Total == 0 && (event.Tests != nil || !outcome.Succeeded()):
		verdict = p.style.paint(yellow, "no test")
	}
	return fmt.Sprintf("%s %s  %s", verdict, wording.OneLine(event.Task), p.style.paint(dim, detail))
}

// update erases the status line, calls change, and draws the status line again.
func (p *Progress) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width == 0 {
		change()
		return
	}
	fmt.Fprint(p.out, eraseLine)
	change()
	status := fmt.Sprintf("%s (%s)", p.phase, time.Since(p.since).Truncate(time.Second))
	if p.total > 0 {
		status += fmt.Sprintf(" %d/%d %s", p.done, p.total, wording.OneLine(strings.Join(p.running, " ")))
	}
	fmt.Fprint(p.out, phrase.Truncate(status, max(p.width-1, 10)))
}
