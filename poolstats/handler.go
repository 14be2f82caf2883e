package poolstats

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"weak"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
)

// Handler returns a handler that shows every listed pool beside the garbage
// collector's figures, and says in a sentence where something is wrong. It may
// be mounted at any path; the repool command looks for it at /debug/pools.
//
// It serves a page that updates itself every second and needs nothing from the
// network, or, with ?format=json, the figures behind that page:
//
//	{"version":1,"pools":[{"name":"replies","kind":"memory","gets":120,"hits":118,…}],"gc":{…}}
//
// The kinds are memory, workers and resource. Times are in nanoseconds.
//
// Warnings are about the last minute. To know it, a snapshot is taken every five
// seconds for as long as the handler is reachable.
//
// The handler checks no credentials, and shows the last error from each pool's
// Open, with passwords masked. Serve it where you would serve net/http/pprof.
func Handler() http.Handler {
	// A checkout may have turned line ends into CRLF. Browsers turn them back
	// before they compare a script with its hash.
	css, js := strings.ReplaceAll(pageCSS, "\r\n", "\n"), strings.ReplaceAll(pageJS, "\r\n", "\n")
	// The page is joined by hand, as html/template would stop the linker from
	// dropping unused methods anywhere in the user's program.
	page := strings.NewReplacer("{{style}}", css, "{{script}}", js).Replace(pageHTML)
	before, after, _ := strings.Cut(page, "{{report}}")
	h := &handler{
		before: before,
		after:  after,
		policy: fmt.Sprintf("default-src 'none'; connect-src 'self'; img-src data:; style-src '%s'; script-src '%s'; base-uri 'none'",
			hashSource(css), hashSource(js)),
	}
	keepSampling(weak.Make(h))
	return h
}

type handler struct {
	before, after string // the page, around its first report
	policy        string // lets the page use its own style and script, and nothing else
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "poolstats: only GET and HEAD are allowed", http.StatusMethodNotAllowed)
		return
	}
	format := strings.ToLower(strings.TrimSpace(r.URL.Query().Get("format")))
	if format != "" && format != "html" && format != "json" {
		http.Error(w, fmt.Sprintf("poolstats: unknown format %.40q; use format=json or format=html", format), http.StatusBadRequest)
		return
	}
	// Marshal escapes <, > and &, so no name can end the element that holds it.
	text, err := json.Marshal(newReport(Read()))
	if err != nil {
		http.Error(w, "poolstats: "+err.Error(), http.StatusInternalServerError)
		return
	}
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	if format == "json" {
		header.Set("Content-Type", "application/json")
		fmt.Fprintf(w, "%s\n", text)
		return
	}
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", h.policy)
	fmt.Fprintf(w, "%s%s%s", h.before, text, h.after)
}
