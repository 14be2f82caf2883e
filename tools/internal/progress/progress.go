// Package progress tells the user how a long job is going.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/repool/repool/tools/internal/human"
)

// A Line is the last line of a terminal, rewritten as a job goes on. Several
// goroutines may use it.
type Line struct {
	w     io.Writer
	width func() int // 0 when w is not a terminal

	mu    sync.Mutex
	shown int // the length of the text on the screen; guarded by mu
}

// New returns a line on w, which need not be a terminal.
func New(w io.Writer) *Line {
	return &Line{w: w, width: func() int { return Width(w) }}
}

// Width returns the number of columns of the terminal w, or 0 if w is none.
func Width(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// Showf replaces the line on a terminal, and writes nothing elsewhere.
func (l *Line) Showf(format string, args ...any) {
	width := l.width()
	if width == 0 {
		return
	}
	text := []rune(human.Line(fmt.Sprintf(format, args...)))
	text = text[:min(len(text), width-1)] // a line that wraps cannot be redrawn
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintf(l.w, "\r%-*s", min(l.shown, width-1), string(text))
	l.shown = len(text)
}

// Printf writes a line that stays, on a terminal or not.
func (l *Line) Printf(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.erase()
	fmt.Fprintln(l.w, human.Line(fmt.Sprintf(format, args...)))
}

// Clear erases the line. Call it before anything else writes to the terminal.
func (l *Line) Clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.erase()
}

func (l *Line) erase() {
	if l.shown > 0 {
		// Two more, for the ^C that the terminal may have echoed.
		fmt.Fprintf(l.w, "\r%s\r", strings.Repeat(" ", max(0, min(l.shown+2, l.width()-1))))
		l.shown = 0
	}
}

// Follow shows what describe returns until stop is called: four times a second on
// a terminal, and elsewhere in lines that grow rarer, to keep a log short.
// It calls describe on a goroutine of its own.
func (l *Line) Follow(describe func() string) (stop func()) {
	show, wait, longest := l.Showf, 250*time.Millisecond, 250*time.Millisecond
	if l.width() == 0 {
		show, wait, longest = l.Printf, time.Second, 30*time.Second
	}
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for ; ; wait = min(2*wait, longest) {
			select {
			case <-time.After(wait):
				show("%s", describe())
			case <-quit:
				return
			}
		}
	}()
	return func() {
		close(quit)
		<-done
		l.Clear()
	}
}
