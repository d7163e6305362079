package render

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
)

const redrawInterval = 250 * time.Millisecond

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

// NewProgress returns a Progress for a terminal of the given width, or with 0, for a pipe.
func NewProgress(out io.Writer, style Style, width int) *Progress {
	return &Progress{out: out, style: style, width: width}
}

// Begin announces a phase with this many legs, and returns the function that ends it.
func (p *Progress) Begin(phase string, legs int) (end func()) {
	p.phase, p.since, p.running, p.done, p.total = phase, time.Now(), nil, 0, legs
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
				fmt.Fprint(p.out, "\r\x1b[K")
				return
			case <-time.After(redrawInterval):
			}
		}
	}()
	return func() { close(stop); <-stopped }
}

// Hear notes that a leg's tests are running, or writes its line.
func (p *Progress) Hear(event events.Event) {
	switch {
	case event.Kind == events.LegStarted:
		p.update(func() { p.running = append(p.running, event.Task) })
	case event.Kind == events.LegEnded && event.DurationMS != nil:
		p.update(func() {
			p.done, p.running = min(
				p.total,
				p.done+1,
			), slices.DeleteFunc(
				p.running,
				func(other string) bool { return other == event.Task },
			)
			fmt.Fprintln(p.out, p.legLine(event))
		})
	}
}

// Say writes a line between phases.
func (p *Progress) Say(text string) { fmt.Fprintln(p.out, inert(oneLine(text))) }

func (p *Progress) legLine(event events.Event) string {
	verdict, outcome, detail := p.style.paint(
		green,
		"ok     ",
	), shardfile.Outcome(
		event.Outcome,
	), strings.ReplaceAll(
		event.Outcome,
		"_",
		" ",
	)
	if outcome == shardfile.Executed || outcome == shardfile.Failed {
		detail = duration(*event.DurationMS)
	}
	tests := cmp.Or(event.Tests, &result.Tests{})
	if event.Tests != nil {
		detail = count(tests.Total, "test") + ", " + detail
	}
	switch {
	case tests.Failed > 0:
		verdict, detail = p.style.paint(red, "FAILED "), fmt.Sprintf("%d of %s", tests.Failed, detail)
	case outcome == shardfile.Failed:
		verdict = p.style.paint(red, "FAILED ")
	case tests.Total == 0 && (event.Tests != nil || !outcome.Succeeded()):
		verdict = p.style.paint(yellow, "no test")
	}
	return fmt.Sprintf("%s %s  %s", verdict, oneLine(event.Task), p.style.paint(dim, detail))
}

// update makes a change with the status line out of the way.
func (p *Progress) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width == 0 {
		change()
		return
	}
	fmt.Fprint(p.out, "\r\x1b[K")
	change()
	status := fmt.Sprintf("%s (%s)", p.phase, time.Since(p.since).Truncate(time.Second))
	if p.total > 0 {
		status += fmt.Sprintf(" %d/%d %s", p.done, p.total, oneLine(strings.Join(p.running, " ")))
	}
	fmt.Fprint(p.out, phrase.Truncate(status, max(p.width-1, 10)))
}
