package page_test

import (
	"html/template"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/repool/repool/tools/browsertest"
	"github.com/repool/repool/tools/internal/page"
	"github.com/repool/repool/tools/internal/stats"
)

const markup = `</title></svg><img src=x>"'&é`

func TestInBrowser(t *testing.T) {
	line := page.Series{Name: markup, Points: []page.Point{{X: 0, Y: 10}, {X: 5, Y: 40}, {X: 10, Y: 20}}}
	var html strings.Builder
	err := page.Page{
		Title: markup, Subtitle: markup,
		Script: "// a comment\r\ndocument.querySelector('h2').onclick = () => { window.clicked = true }",
		Body: []template.HTML{
			page.Heading(markup), page.Code(markup), page.Warnings([]string{markup}),
			page.Table{Head: []page.Cell{{Text: markup}, {}}, Rows: [][]page.Cell{{
				{Text: markup, Class: markup},
				{HTML: page.Interval(stats.Estimate{Ratio: 1.2, Low: 1.1, High: 1.3}, 0.05, stats.Worse)},
			}}}.HTML(),
			page.Grid(page.Paragraph(markup), page.Chart{Title: markup, Series: []page.Series{line}}.HTML()),
		},
	}.Write(&html)
	if err != nil {
		t.Fatal(err)
	}
	tab := browsertest.Open(t, html.String())
	for _, selector := range []string{"head title", "h1", "p.muted", "h2", "code", ".warnings li", "th", "td", ".grid p", "figcaption", ".legend li"} {
		if got := tab.Texts(selector); len(got) == 0 || got[0] != markup {
			t.Errorf("%s holds %q, want %q", selector, got, markup)
		}
	}
	if got, want := tab.Texts(".chart text")[:5], []string{"0", "10", "20", "30", "40"}; !slices.Equal(got, want) {
		t.Errorf("ticks: %q, want %q", got, want)
	}
	if !browsertest.Eval[bool](tab, `document.querySelector('.interval circle').getBBox().x > 90`) {
		t.Error("a ratio of 1.2 is not drawn to the right of the margin")
	}
	tab.Click("h2")
	if !browsertest.Eval[bool](tab, "window.clicked === true") {
		t.Error("the page's script did not run")
	}

	const background = "getComputedStyle(document.body).backgroundColor"
	light := browsertest.Eval[string](tab, background)
	tab.SetDark(true)
	if dark := browsertest.Eval[string](tab, background); dark == light {
		t.Errorf("both themes have the background %s", dark)
	}
}

func TestChartOfAwkwardPoints(t *testing.T) {
	for name, points := range map[string][]page.Point{
		"none":       nil,
		"one":        {{X: 3, Y: 0}},
		"negative":   {{X: -1, Y: -5}, {X: 1, Y: -7}},
		"not finite": {{X: 1, Y: math.NaN()}, {X: math.Inf(1), Y: 1}, {X: 2, Y: 2}},
		"huge":       {{X: 1e299, Y: 1e299}, {X: 1e299, Y: -1e299}},
		"tiny":       {{X: 5e-324, Y: 5e-324}, {X: 0, Y: 0}},
	} {
		for _, axis := range []page.Axis{{}, {Whole: true}, {Binary: true}} {
			svg := string(page.Chart{X: axis, Y: axis, Series: []page.Series{{Points: points}}}.HTML())
			if ticks := strings.Count(svg, "<text"); strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") || ticks < 5 || ticks > 20 {
				t.Errorf("%s, %+v:\n%s", name, axis, svg)
			}
		}
	}
}
