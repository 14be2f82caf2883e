// Package human writes measurements for people: three digits and a unit.
package human

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Number writes v with three significant digits: two below 1, and whole with
// commas from 100 up.
func Number(v float64) string {
	switch abs := math.Abs(v); {
	case abs >= 99.95 || v == math.Trunc(v):
		return Count(int64(math.Round(v)))
	case abs >= 9.995:
		return strconv.FormatFloat(v, 'f', 1, 64)
	case abs >= 0.1:
		return strconv.FormatFloat(v, 'f', 2, 64)
	default:
		return strconv.FormatFloat(v, 'g', 2, 64)
	}
}

// Count writes n with commas between its thousands.
func Count(n int64) string {
	s := strconv.FormatInt(n, 10)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Bytes writes a size in binary units.
func Bytes(v float64) string {
	return scaled(math.Round(v), 1024, "B", "KiB", "MiB", "GiB", "TiB")
}

// Duration writes a time in units from nanoseconds to seconds.
func Duration(d time.Duration) string {
	return scaled(float64(d), 1000, "ns", "µs", "ms", "s")
}

func scaled(v, step float64, units ...string) string {
	for len(units) > 1 && math.Abs(v) >= step-0.5 {
		v, units = v/step, units[1:]
	}
	return Number(v) + " " + units[0]
}

// Percent writes a share of 1 as a percentage. It never rounds to 0% or 100%
// a share that is not.
func Percent(share float64) string {
	switch p := 100 * share; {
	case p > 0 && p < 0.05:
		return "<0.1%"
	case p >= 99.95 && p < 100:
		return ">99.9%"
	case p == 0 || p >= 9.95 && p < 99 || p >= 100:
		return strconv.FormatFloat(p, 'f', 0, 64) + "%"
	default:
		return strconv.FormatFloat(p, 'f', 1, 64) + "%"
	}
}

// Line makes outside text safe for one line of a terminal: tabs become spaces
// and other characters that do not print become U+FFFD.
func Line(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// Wrap breaks text into lines of about 80 columns, each begun by indent and
// ended by a newline, and makes them safe as [Line] does.
func Wrap(text, indent string) string {
	var b strings.Builder
	line := indent
	for word := range strings.FieldsSeq(text) {
		switch word = Line(word); {
		case line == indent:
			line += word
		case len(line)+len(word) >= 80:
			b.WriteString(line + "\n")
			line = indent + word
		default:
			line += " " + word
		}
	}
	return b.String() + line + "\n"
}
