// Package stats judges whether B differs from A, from measurements of both
// that were taken in alternating rounds.
//
// Each round gives one [Ratio]. [Paired] turns the ratios into their median and
// an interval that stays valid however often it is looked at, so a caller may
// ask for a [Estimate.Verdict] after every round and stop at the first clear one.
package stats

import (
	"math"
	"slices"
	"sort"
)

// Confidence is the least probability that an interval holds the true ratio.
// For [Paired], it is the probability that all the intervals of a run do.
const Confidence = 0.95

// Unbounded stands for an infinite ratio, which JSON cannot hold: B is positive
// where A is zero, or too little was measured to give an upper limit.
const Unbounded = 1e9

// MinRounds is the fewest ratios for which [Paired] gives a bounded interval.
const MinRounds = 8

// An Estimate is a ratio of B over A with its interval. All three are finite,
// and 0 <= Low <= Ratio <= High <= [Unbounded].
type Estimate struct {
	Ratio float64 `json:"ratio"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Ratio returns b over a, between 0 and [Unbounded]. Equal values give 1, zeros
// too. For a negative a, it is 1 plus the change as a share of a's magnitude.
func Ratio(a, b float64) float64 {
	if a == b {
		return 1
	}
	r := b / math.Abs(a)
	if a < 0 {
		r += 2
	}
	return min(max(r, 0), Unbounded)
}

// Median returns the median of values, or 0 when there are none.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return middle(slices.Sorted(slices.Values(values)))
}

func middle(sorted []float64) float64 {
	n := len(sorted)
	return sorted[(n-1)/2]/2 + sorted[n/2]/2
}

// Paired estimates the median of the ratios, one from each round.
//
// The interval is a confidence sequence. It assumes no shape for the noise, only
// that each ratio is as likely to fall above the true one as below, whatever
// came before. Running the sides of each round in random order sees to that.
func Paired(ratios []float64) Estimate {
	if len(ratios) == 0 {
		return Estimate{1, 0, Unbounded}
	}
	n := len(ratios)
	// A candidate for the median is ruled out when it has fewer than k ratios
	// on one of its sides.
	k := sort.Search(n/2, func(k int) bool { return !lopsided(k, n) })
	return between(slices.Sorted(slices.Values(ratios)), k)
}

// lopsided reports whether k heads in n tosses rule out a fair coin.
//
// It compares the chance of the tosses under a coin of uniformly unknown bias,
// k!(n-k)!/(n+1)!, with that under a fair one, 2^-n. For a fair coin their
// quotient is a martingale that starts at 1, so by Ville's inequality the
// chance that it ever reaches 1/α is at most α.
func lopsided(k, n int) bool {
	evidence := float64(n)*math.Ln2 + logFactorial(k) + logFactorial(n-k) - logFactorial(n+1)
	return evidence >= -math.Log(1-Confidence)
}

func logFactorial(n int) float64 {
	v, _ := math.Lgamma(float64(n + 1))
	return v
}

// between returns the median of sorted, between its k-th least and its k-th
// greatest value. With k under 1 the interval is unbounded.
func between(sorted []float64, k int) Estimate {
	if k < 1 {
		return Estimate{middle(sorted), 0, Unbounded}
	}
	return Estimate{middle(sorted), sorted[k-1], sorted[len(sorted)-k]}
}

// Unpaired estimates the ratio of b over a from two separate sets of
// measurements, as the median ratio of all pairs with the Mann-Whitney interval.
// That interval is valid for one look, and cannot tell a change in the code from
// a change in the machine between the two sets. Four values a side bound it.
func Unpaired(a, b []float64) Estimate {
	if len(a) == 0 || len(b) == 0 {
		return Estimate{1, 0, Unbounded}
	}
	a, b = thin(a), thin(b)
	ratios := make([]float64, 0, len(a)*len(b))
	for _, x := range a {
		for _, y := range b {
			ratios = append(ratios, Ratio(x, y))
		}
	}
	slices.Sort(ratios)
	pairs := float64(len(ratios))
	z := math.Sqrt2 * math.Erfinv(Confidence)
	return between(ratios, int(pairs/2-z*math.Sqrt(pairs*float64(len(a)+len(b)+1)/12)))
}

// thin keeps the number of pairs small by standing evenly spaced quantiles in
// for a large set. That only widens the interval.
func thin(values []float64) []float64 {
	const most = 101
	if len(values) <= most {
		return values
	}
	sorted := slices.Sorted(slices.Values(values))
	kept := make([]float64, most)
	for i := range kept {
		kept[i] = sorted[int((float64(i)+0.5)/most*float64(len(sorted)))]
	}
	return kept
}
