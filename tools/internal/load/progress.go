package load

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/repool/repool/tools/internal/human"
)

// progress shows how a run is going: on a terminal as one line that is
// rewritten, elsewhere as a line now and then. One goroutine uses it at a time.
type progress struct {
	w     io.Writer
	width int // of the terminal; 0 if w is none
	every time.Duration
	shown int // the length of the line on the terminal
}

func newProgress(w io.Writer) *progress {
	p := &progress{w: w, every: time.Second}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		p.width, p.every = 80, 250*time.Millisecond
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
			p.width = width
		}
	}
	return p
}

func (p *progress) say(line string) {
	if p.width == 0 {
		fmt.Fprintln(p.w, line)
		return
	}
	runes := []rune(line)
	runes = runes[:min(len(runes), p.width-1)]
	fmt.Fprintf(p.w, "\r%-*s\r", p.shown, string(runes))
	p.shown = len(runes)
}

// follow reports on the sides until stop is called.
func (p *progress) follow(sides []*side) (stop func()) {
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for wait := p.every; ; {
			select {
			case <-time.After(wait):
			case <-quit:
				return
			}
			p.say(describe(sides))
			if p.width == 0 {
				wait = min(2*wait, 30*time.Second) // keep a log short
			}
		}
	}()
	return func() {
		close(quit)
		<-done
		if p.width > 0 {
			p.say("")
		}
	}
}

func describe(sides []*side) string {
	parts := make([]string, len(sides))
	for i, s := range sides {
		t := s.rec.tally()
		parts[i] = fmt.Sprintf("%s%.0fs, %s requests, %s errors, p99 %s",
			s.run.prefix(), t.at.Seconds(), human.Count(t.sent), human.Count(t.errors), human.Duration(t.p99))
	}
	return strings.Join(parts, " | ")
}
