package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTerminal(t *testing.T) {
	var screen strings.Builder
	l := &Line{w: &screen, width: func() int { return 10 }}
	l.Showf("building %s", "a long name")
	l.Showf("é\x1b")
	l.Printf("kept")
	l.Clear()
	if got, want := screen.String(), "\rbuilding \ré\uFFFD       \r    \rkept\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		l, start := New(&log), time.Now()
		l.Showf("only for a terminal")
		stop := l.Follow(func() string { return time.Since(start).String() })
		time.Sleep(100 * time.Second)
		stop()
		if got, want := log.String(), "1s\n3s\n7s\n15s\n31s\n1m1s\n1m31s\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
