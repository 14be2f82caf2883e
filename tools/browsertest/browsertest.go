// Package browsertest opens an HTML page in a real, headless browser for a test.
//
// It is for the tests of this repository, and may change in any release. It is
// not internal only because the bench module uses it too.
package browsertest

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// Patience bounds a wait that takes a second or two on an idle machine.
const Patience = 2 * time.Minute

// A Tab shows one page. Its methods fail its test on an error.
type Tab struct {
	t testing.TB
	*browser
}

type browser struct {
	ctx context.Context

	mu       sync.Mutex
	own      string   // the address of the page itself, without its query
	problems []string // written by the browser's event loop
}

// Open is [Start] and then [Tab.Load].
func Open(t testing.TB, html string) *Tab {
	t.Helper()
	tab := Start(t)
	tab.Load(html)
	return tab
}

// Start starts Chromium or Chrome from PATH, 1280 pixels wide and in the light
// theme. Without a browser it skips the test, or fails it when the variable CI
// is set. The browser ends with the test, which fails if a page threw an
// exception, logged an error or asked for any address but its own.
func Start(t testing.TB) *Tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findBrowser(t)),
		chromedp.WSURLReadTimeout(Patience),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	if os.Geteuid() == 0 { // the sandbox refuses to start as root
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)

	tab := &Tab{t, &browser{ctx: ctx}}
	tab.must(chromedp.Listen(ctx, tab.observe))
	t.Cleanup(func() {
		tab.mu.Lock()
		defer tab.mu.Unlock()
		for _, p := range tab.problems {
			t.Errorf("the page %s", p)
		}
	})
	tab.Resize(1280, 900)
	tab.SetDark(false)
	return tab
}

// For returns the same tab for a subtest.
func (tab *Tab) For(t testing.TB) *Tab { return &Tab{t, tab.browser} }

func findBrowser(t testing.TB) string {
	t.Helper()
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

func (tab *Tab) observe(event any) {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		tab.problems = append(tab.problems, fmt.Sprintf("threw %s %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" && e.Entry.Source != "network" { // a test may stage an outage
			tab.problems = append(tab.problems, "logged "+e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		if url, _, _ := strings.Cut(e.Request.URL, "?"); url != tab.own && !strings.HasPrefix(url, "data:") {
			tab.problems = append(tab.problems, "asked for "+url)
		}
	}
}

func (tab *Tab) must(err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatalf("browser: %v", err)
	}
}

// Load replaces the page, which is much quicker than another [Open].
func (tab *Tab) Load(html string) {
	tab.t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html") // the page must name its own encoding
		fmt.Fprint(w, html)
	}))
	tab.t.Cleanup(server.Close)
	tab.Visit(server.URL + "/")
}

// Visit replaces the page with the one at an address.
func (tab *Tab) Visit(url string) {
	tab.t.Helper()
	tab.mu.Lock()
	tab.own, _, _ = strings.Cut(url, "?")
	tab.mu.Unlock()
	tab.must(chromedp.Do(tab.ctx, chromedp.Navigate(url)))
}

// Eval returns the value of a JavaScript expression, decoded from JSON.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	value, err := chromedp.Run(tab.ctx, chromedp.Evaluate[T](expression))
	tab.must(err)
	return value
}

// Texts returns the text of each element that a CSS selector matches.
func (tab *Tab) Texts(selector string) []string {
	tab.t.Helper()
	return Eval[[]string](tab, fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent)", selector))
}

// Click clicks the first element that a CSS selector matches.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	if len(tab.Texts(selector)) == 0 {
		tab.t.Fatalf("browser: nothing matches %s", selector)
	}
	tab.must(chromedp.Do(tab.ctx, chromedp.Click(chromedp.CSS(selector))))
}

// Type types keys into the first element that a CSS selector matches.
func (tab *Tab) Type(selector, keys string) {
	tab.t.Helper()
	tab.must(chromedp.Do(tab.ctx, chromedp.SendKeys(chromedp.CSS(selector), keys)))
}

// Resize sets the size of the window, in pixels.
func (tab *Tab) Resize(width, height int64) {
	tab.t.Helper()
	tab.must(chromedp.Do(tab.ctx, chromedp.EmulateViewport(width, height)))
}

// SetDark says whether the user prefers the dark theme.
func (tab *Tab) SetDark(dark bool) {
	tab.t.Helper()
	scheme := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: "light"}
	if dark {
		scheme.Value = "dark"
	}
	_, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{scheme}})
	tab.must(err)
}

// Screenshot saves the whole page as name.png in the directory that the
// variable REPOOL_SCREENSHOTS names. Without that variable it does nothing.
func (tab *Tab) Screenshot(name string) {
	tab.t.Helper()
	dir := os.Getenv("REPOOL_SCREENSHOTS")
	if dir == "" {
		return
	}
	png, err := chromedp.Run(tab.ctx, chromedp.FullScreenshot(100))
	tab.must(err)
	tab.must(os.MkdirAll(dir, 0o777))
	tab.must(os.WriteFile(filepath.Join(dir, name+".png"), png, 0o666))
}
