package report

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/repool/repool/tools/browsertest"
	"github.com/repool/repool/tools/internal/advise"
	"github.com/repool/repool/tools/internal/advise/fix"
	"github.com/repool/repool/tools/internal/saved"
)

func adviseResults(t *testing.T) (before, after string) {
	return saveAs(t, "before.json", advise.Result{
			Header: saved.NewHeader("advise"), Input: "cpu" + markup, Verdict: advise.Worthwhile, Summary: "Much to win.",
			CPU: &advise.CPU{Allocation: 0.2, Collection: 0.3},
			Sites: []advise.Site{{
				File: "api.go", Line: 12, Function: "main.f" + markup, Share: 0.6, Size: 4096, Gain: 0.25, Advice: advise.Pool,
				Why: "It is\x1b[2J garbage.", Source: "</code>" + markup, Snippet: "func f() {\n\tg()\n}\n",
			}},
			Fix: &fix.Result{Written: true, Diff: "+" + markup, Lines: []fix.Line{{File: "api.go", Line: 13, Advice: advise.Pool, Kept: true, Why: markup}}},
			Flame: &advise.Flame{Function: "all", Bytes: 1000, Calls: []*advise.Flame{
				{Function: "main.f" + markup, Bytes: 600, Own: true, Calls: []*advise.Flame{{Function: "compress/flate.NewWriter", Bytes: 300}, nil}},
				{Function: "too.large", Bytes: 9000},
			}},
		}), saveAs(t, "after.json", advise.Result{
			Header: saved.NewHeader("advise"), Verdict: advise.Little, Summary: "Little to win.", CPU: &advise.CPU{Allocation: 0.02},
		})
}

func TestAdviceAsText(t *testing.T) {
	before, after := adviseResults(t)
	wantLines(t, shown(t, before), "Much to win.", "1. pool api.go:12 main.f", "60% of bytes, typically 4 KiB, wins at most 25% of CPU", "func f() { g() }", "Changed 1 of 1", "api.go:13 pool yes")
	wantLines(t, shown(t, before, after), "before after CPU in allocation 20% 2.0%", "== after == Little to win.")
	wantLines(t, shown(t, before, after, "-format", "json"), `"version": 1`, `"verdict": "little"`)
}

func TestAdvicePage(t *testing.T) {
	before, after := adviseResults(t)
	tab := browsertest.Open(t, shown(t, before, after, "-format", "html"))
	tab.Screenshot("advise-two-files")
	if text := tab.Texts("main")[0]; strings.Count(text, markup) != 6 || len(tab.Texts("img")) > 0 {
		t.Errorf("the names and the source did not stay text:\n%s", text)
	}
	wantWidths := func(when string, want ...float64) {
		t.Helper()
		got := browsertest.Eval[[]float64](tab, `[...document.querySelectorAll(".flame button")].map(b => b.offsetWidth / b.parentNode.offsetWidth)`)
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 0.01 }) {
			t.Errorf("%s the boxes are %.2f wide, want %.2f", when, got, want)
		}
	}
	wantWidths("at first", 1, 0.6, 0.3, 0.4)
	tab.Click(".flame .own")
	wantWidths("zoomed in", 1, 1, 0.5, 0)
	if got := tab.Texts(".pointed")[0]; got != "main.f"+markup+": 600 B, 60%" {
		t.Errorf("the caption is %q", got)
	}
	tab.Click(".flame button")
	wantWidths("zoomed out", 1, 0.6, 0.3, 0.4)
}
