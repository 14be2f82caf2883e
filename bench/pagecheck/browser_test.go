package pagecheck

import (
	"fmt"
	"testing"
	"time"

	"github.com/repool/repool/tools/browsertest"
)

// A tab is a browser that subtests share.
type tab struct{ *browsertest.Tab }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b tab) load(t *testing.T, url string) {
	t.Helper()
	b.For(t).Resize(1280, 900)
	b.For(t).SetDark(false)
	b.For(t).Visit(url)
}

// eval returns the value of a JavaScript expression as a string.
func (b tab) eval(t *testing.T, expression string) string {
	t.Helper()
	return browsertest.Eval[string](b.For(t), "String("+expression+")")
}

// texts is an expression for the text of the visible elements that a CSS selector matches.
func texts(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent).join('|')", selector)
}

// await waits until a JavaScript expression has the wanted value.
func (b tab) await(t *testing.T, expression, want string) {
	t.Helper()
	giveUp := time.After(browsertest.Patience)
	for got := b.eval(t, expression); got != want; got = b.eval(t, expression) {
		select {
		case <-time.After(50 * time.Millisecond):
		case <-giveUp:
			t.Fatalf("%s\nis   %q\nwant %q", expression, got, want)
		}
	}
}

// expect checks the value that a JavaScript expression has now.
func (b tab) expect(t *testing.T, expression, want string) {
	t.Helper()
	if got := b.eval(t, expression); got != want {
		t.Errorf("%s\nis   %q\nwant %q", expression, got, want)
	}
}
