package stats

import "fmt"

// A Verdict says how B compares with A.
type Verdict string

// The verdicts. [Estimate.Verdict] says what each one takes.
const (
	Better       Verdict = "better"
	Worse        Verdict = "worse"
	Same         Verdict = "same"
	Inconclusive Verdict = "inconclusive"
)

// A Direction says which way a measurement improves.
type Direction int

// The directions: time and bytes improve downward, a rate upward.
const (
	LowerIsBetter Direction = iota
	HigherIsBetter
)

// DefaultMargin is the change that counts as none, unless the user says otherwise.
const DefaultMargin = 0.05

// Verdict judges e against a margin, such as 0.05 for 5%.
//
// It is [Same] when the whole interval lies within the margin. It is [Better] or
// [Worse] when the ratio lies beyond the margin and the whole interval beyond
// half of it. Asking for less than the whole margin there lets a change close
// to the margin come to a verdict; asking for more than nothing keeps the small,
// steady difference between any two binaries from counting as one.
func (e Estimate) Verdict(margin float64, d Direction) Verdict {
	up, down := Worse, Better
	if d == HigherIsBetter {
		up, down = down, up
	}
	switch {
	case e.Low >= 1-margin && e.High <= 1+margin:
		return Same
	case e.Ratio > 1+margin && e.Low > 1+margin/2:
		return up
	case e.Ratio < 1-margin && e.High < 1-margin/2:
		return down
	}
	return Inconclusive
}

// Change writes the ratio for people: "+3.2%", "-85.0%", "×12.5" or "+∞".
func (e Estimate) Change() string { return Change(e.Ratio) }

// Interval writes the interval for people, as in "-1.2% to +3.4%". It is "?"
// when too little was measured to bound it.
func (e Estimate) Interval() string {
	if e.Low <= 0 && e.High >= Unbounded {
		return "?"
	}
	return Change(e.Low) + " to " + Change(e.High)
}

// Change writes a ratio for people: "+3.2%", "-85.0%", "×12.5" or "+∞".
func Change(ratio float64) string {
	percent := (ratio - 1) * 100
	switch {
	case ratio >= Unbounded:
		return "+∞"
	case ratio >= 10:
		return fmt.Sprintf("×%.1f", ratio)
	case ratio > 0 && ratio < 0.001: // not quite all of it
		return fmt.Sprintf("%.2f%%", max(percent, -99.99))
	case percent > -0.05 && percent < 0.05:
		return "0.0%"
	}
	return fmt.Sprintf("%+.1f%%", percent)
}
