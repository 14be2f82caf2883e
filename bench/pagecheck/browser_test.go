package pagecheck

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// patience bounds a wait that takes a second or two on an idle machine.
const patience = 2 * time.Minute

// A tab is a headless browser. Its methods fail the test that they are given.
type tab struct{ ctx context.Context }

// openTab starts a browser. The test fails if a page in it throws an exception,
// breaks its security policy, or asks for an address that lacks the prefix.
func openTab(t *testing.T, prefix string) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(browserPath(t)),
		chromedp.WSURLReadTimeout(patience),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	if os.Geteuid() == 0 { // the sandbox refuses to start as root
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)

	check(t, chromedp.Listen(ctx, func(event any) {
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			t.Errorf("the page threw %+v", e.ExceptionDetails.Exception)
		case *log.EventEntryAdded:
			if e.Entry.Level == "error" && e.Entry.Source != "network" { // one test has an outage
				t.Errorf("the page logged %s", e.Entry.Text)
			}
		case *network.EventRequestWillBeSent:
			if url := e.Request.URL; !strings.HasPrefix(url, prefix) && !strings.HasPrefix(url, "data:") {
				t.Errorf("the page asked for %s", url)
			}
		}
	}))
	return tab{ctx}
}

func browserPath(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatal("CI is set, and there is no chromium on PATH")
	}
	t.Skip("this test needs chromium or google-chrome on PATH")
	return ""
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b tab) load(t *testing.T, url string) {
	t.Helper()
	b.look(t, 1280, "light")
	check(t, chromedp.Do(b.ctx, chromedp.Navigate(url)))
}

// look sets the window's width and the preferred colour scheme.
func (b tab) look(t *testing.T, width int64, scheme string) {
	t.Helper()
	check(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 900)))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	check(t, err)
}

func (b tab) click(t *testing.T, selector string) {
	t.Helper()
	check(t, chromedp.Do(b.ctx, chromedp.Click(chromedp.CSS(selector))))
}

func (b tab) enter(t *testing.T, selector, keys string) {
	t.Helper()
	check(t, chromedp.Do(b.ctx, chromedp.SendKeys(chromedp.CSS(selector), keys)))
}

// eval returns the value of a JavaScript expression as a string.
func (b tab) eval(t *testing.T, expression string) string {
	t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	check(t, err)
	return value
}

// texts is an expression for the text of the visible elements that a CSS selector matches.
func texts(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent).join('|')", selector)
}

// await waits until a JavaScript expression has the wanted value.
func (b tab) await(t *testing.T, expression, want string) {
	t.Helper()
	giveUp := time.After(patience)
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

func (b tab) screenshot(t *testing.T, name string) {
	t.Helper()
	if dir := os.Getenv("REPOOL_SCREENSHOTS"); dir != "" {
		png, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		check(t, err)
		check(t, os.MkdirAll(dir, 0o777))
		check(t, os.WriteFile(filepath.Join(dir, name+".png"), png, 0o666))
	}
}
