package bench

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// progress keeps one line up to date on a terminal, and is silent elsewhere.
type progress struct {
	w     io.Writer
	width func() int // nil when w is not a terminal
	shown int        // the length of the line on the screen
}

func newProgress(w io.Writer) *progress {
	p := &progress{w: w}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		p.width = func() int {
			if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
				return width
			}
			return 80
		}
	}
	return p
}

func (p *progress) showf(format string, args ...any) {
	if p.width == nil {
		return
	}
	line := []rune(fmt.Sprintf(format, args...))
	line = line[:min(len(line), p.width()-1)] // a line that wraps cannot be redrawn
	fmt.Fprintf(p.w, "\r%-*s", p.shown, string(line))
	p.shown = len(line)
}

func (p *progress) clear() {
	if p.shown > 0 {
		// Two more, for the ^C that the terminal may have echoed.
		fmt.Fprintf(p.w, "\r%s\r", strings.Repeat(" ", min(p.shown+2, p.width()-1)))
		p.shown = 0
	}
}
