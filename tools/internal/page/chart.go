package page

import (
	"fmt"
	"html/template"
	"math"
	"strconv"
	"strings"

	"github.com/repool/repool/tools/internal/stats"
)

// A Chart plots series of points against two linear axes. The Y axis includes zero.
type Chart struct {
	Title  string
	X, Y   Axis
	Series []Series
}

// An Axis says how to label one side of a [Chart].
type Axis struct {
	Label  string               // shown for the X axis only; put Y's in the chart's title
	Format func(float64) string // nil: a plain number
	Whole  bool                 // ticks fall on whole numbers only
	Binary bool                 // ticks fall on round numbers of KiB, MiB, ...
	Covers []float64            // values that it spans even where no point lies
}

// A Series is one named line, or one cloud of dots.
type Series struct {
	Name   string
	Points []Point // one that is not finite breaks the line
	Dots   bool
}

// A Point is one value of a [Series].
type Point struct {
	X, Y  float64
	Label string // shown beside it, if not empty
}

func (p Point) finite() bool { return math.Abs(p.X) < 1e300 && math.Abs(p.Y) < 1e300 }

// The frame of a chart, in the units of its view box.
const (
	chartWidth, chartHeight = 560, 230
	plotLeft, plotRight     = 72, 536
	plotTop, plotBottom     = 12, 194
	colours                 = 6
)

type tick struct {
	At   float64
	Text string
}

type path struct {
	Name, Class, Data string
	Colour            int
	Labels            []label
}

type label struct {
	X, Y float64
	Text string
}

// HTML returns the chart as a figure with a caption and a legend.
func (c Chart) HTML() template.HTML {
	x := scale{low: math.Inf(1), high: math.Inf(-1), from: plotLeft, to: plotRight}
	y := scale{from: plotBottom, to: plotTop}
	for _, s := range c.Series {
		for _, p := range s.Points {
			if p.finite() {
				x.include(p.X)
				y.include(p.Y)
			}
		}
	}
	xTicks, yTicks := x.fit(c.X), y.fit(c.Y)
	paths := make([]path, len(c.Series))
	for i, s := range c.Series {
		paths[i] = s.path(x, y)
		paths[i].Colour = i % colours
	}
	return render("chart", struct {
		Title, XLabel                      string
		Width, Height, Left, Right, Bottom int
		XTicks, YTicks                     []tick
		Paths                              []path
	}{c.Title, c.X.Label, chartWidth, chartHeight, plotLeft, plotRight, plotBottom, xTicks, yTicks, paths})
}

func (s Series) path(x, y scale) path {
	out := path{Name: s.Name, Class: "line"}
	if s.Dots || len(s.Points) == 1 {
		out.Class = "dots"
	}
	var data strings.Builder
	for i, p := range s.Points {
		switch {
		case !p.finite():
		case out.Class == "dots" || i == 0 || !s.Points[i-1].finite():
			// A stroke of no length shows as its round cap.
			fmt.Fprintf(&data, "M%g %gh0", x.place(p.X), y.place(p.Y))
		default:
			fmt.Fprintf(&data, "L%g %g", x.place(p.X), y.place(p.Y))
		}
		if p.finite() && p.Label != "" {
			out.Labels = append(out.Labels, label{x.place(p.X), y.place(p.Y), p.Label})
		}
	}
	out.Data = data.String()
	return out
}

// A scale maps values between low and high to places between from and to.
type scale struct{ low, high, from, to float64 }

func (s *scale) include(v float64) { s.low, s.high = min(s.low, v), max(s.high, v) }

func (s scale) place(v float64) float64 {
	return tenths(s.from + (v-s.low)/(s.high-s.low)*(s.to-s.from))
}

func tenths(v float64) float64 { return math.Round(v*10) / 10 }

// fit widens the scale to round numbers and returns its ticks.
func (s *scale) fit(axis Axis) []tick {
	for _, v := range axis.Covers {
		s.include(v)
	}
	if s.low > s.high { // no points
		s.low, s.high = 0, 0
	}
	if least := max(math.Abs(s.low)*1e-9, 1e-300); s.high-s.low < least {
		s.high = s.low + max(1, least)
	}
	step := axis.step((s.high - s.low) / 5)
	first, last := math.Floor(s.low/step), math.Ceil(s.high/step)
	s.low, s.high = first*step, last*step
	format := axis.Format
	if format == nil {
		format = func(v float64) string { return strconv.FormatFloat(v, 'g', 7, 64) }
	}
	ticks := make([]tick, int(last-first)+1)
	for i := range ticks {
		v := (first + float64(i)) * step
		ticks[i] = tick{s.place(v), format(v)}
	}
	return ticks
}

// step returns the first round distance between ticks that is at least least.
func (a Axis) step(least float64) float64 {
	if a.Whole || a.Binary {
		least = max(least, 1)
	}
	if a.Binary {
		return math.Exp2(math.Ceil(math.Log2(least)))
	}
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, digit := range []float64{1, 2, 5} {
		if digit*power >= least {
			return digit * power
		}
	}
	return 10 * power
}

// Interval returns a small plot, for a table's cell, of a ratio and its interval
// against the band of the margin. It has the colour of the verdict. All such
// plots share one axis, which is stretched near 1 and squeezed far from it.
func Interval(e stats.Estimate, margin float64, verdict stats.Verdict) template.HTML {
	place := func(ratio float64) float64 {
		const centre, reach, halfway = 80, 76, 0.25
		if ratio <= 0 {
			return centre - reach
		}
		v := math.Log(ratio)
		return tenths(centre + reach*v/(math.Abs(v)+halfway))
	}
	left, right := place(1-margin), place(1+margin)
	return render("interval", struct {
		Class                              stats.Verdict
		Label                              string
		BandX, BandWidth, Low, High, Ratio float64
	}{verdict, e.Change() + " (" + e.Interval() + ")", left, tenths(right - left), place(e.Low), place(e.High), place(e.Ratio)})
}
