package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestRatio(t *testing.T) {
	for _, tt := range []struct{ a, b, want float64 }{
		{2, 3, 1.5}, {0, 0, 1}, {0, 1, Unbounded}, {4, 0, 0}, {0, -1, 0},
		{-4, -3, 1.25}, {-4, -5, 0.75}, {1e-300, 1e300, Unbounded},
	} {
		if got := Ratio(tt.a, tt.b); got != tt.want {
			t.Errorf("Ratio(%v, %v) = %v, want %v", tt.a, tt.b, got, tt.want)
		}
	}
}

func TestPaired(t *testing.T) {
	ratios := []float64{8, 1, 7, 2, 6, 3, 5, 4}
	if got, want := Paired(ratios[:MinRounds]), (Estimate{4.5, 1, 8}); got != want {
		t.Errorf("MinRounds ratios: %v, want %v", got, want)
	}
	if got, want := Paired(ratios[:MinRounds-1]), (Estimate{5, 0, Unbounded}); got != want {
		t.Errorf("one fewer: %v, want %v", got, want)
	}
	if got, want := Paired(nil), (Estimate{1, 0, Unbounded}); got != want {
		t.Errorf("none: %v, want %v", got, want)
	}
}

// The chance that a fair coin is ever ruled out, worked out exactly by following
// every sequence of tosses that has not been ruled out yet.
func TestValidUnderRepeatedLooks(t *testing.T) {
	alive, wrong := []float64{1}, 0.0 // alive[k]: the chance of k heads so far
	for n := 1; n <= 2000; n++ {
		next := make([]float64, n+1)
		for k, p := range alive {
			next[k] += p / 2
			next[k+1] += p / 2
		}
		for k, p := range next {
			if lopsided(k, n) {
				wrong, next[k] = wrong+p, 0
			}
		}
		alive = next
	}
	if wrong > 1-Confidence || wrong < (1-Confidence)/2 {
		t.Errorf("wrong in %.4f of runs, want a little under %.2f", wrong, 1-Confidence)
	}
}

// A machine is a simulated noisy one: its speed drifts, a neighbour comes and
// goes, and now and then a run is held up for long.
type machine struct {
	*rand.Rand
	drift float64
	busy  bool
}

func (m *machine) measure(cost float64) float64 {
	m.drift += m.NormFloat64() * 0.02
	if m.IntN(10) == 0 {
		m.busy = !m.busy
	}
	noise := m.NormFloat64() * 0.05
	if m.busy {
		noise += 0.5 + m.NormFloat64()*0.15
	}
	if m.IntN(20) == 0 {
		noise += m.ExpFloat64()
	}
	return cost * math.Exp(m.drift+noise)
}

func (m *machine) round(ratio float64) float64 {
	if m.IntN(2) == 0 {
		return Ratio(m.measure(1), m.measure(ratio))
	}
	b := m.measure(ratio)
	return Ratio(m.measure(1), b)
}

func TestStoppingAtTheFirstVerdict(t *testing.T) {
	const trials, most = 100, 1000
	for _, tt := range []struct {
		ratio float64
		want  Verdict
	}{{1, Same}, {1.01, Same}, {1.1, Worse}, {0.9, Better}} {
		count := map[Verdict]int{}
		for seed := range uint64(trials) {
			m := machine{Rand: rand.New(rand.NewPCG(seed, 1))}
			var ratios []float64
			verdict := Inconclusive
			for verdict == Inconclusive && len(ratios) < most {
				ratios = append(ratios, m.round(tt.ratio))
				verdict = Paired(ratios).Verdict(DefaultMargin, LowerIsBetter)
			}
			count[verdict]++
		}
		if count[tt.want] < trials*97/100 {
			t.Errorf("true ratio %v: %v, want nearly all %s", tt.ratio, count, tt.want)
		}
	}
}

func TestUnpairedCoverage(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func(n int, scale float64) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = scale * math.Exp(r.ExpFloat64()/10)
		}
		return values
	}
	for n, trials := range map[int]int{4: 1000, 10: 1000, 300: 40} {
		held := 0
		for range trials {
			e := Unpaired(draw(n, 1), draw(n, 1.2))
			if e.High >= Unbounded {
				t.Fatalf("%d values a side give no upper limit", n)
			}
			if e.Low <= 1.2 && 1.2 <= e.High {
				held++
			}
		}
		if held < trials*94/100 {
			t.Errorf("%d values a side: the interval held in %d of %d", n, held, trials)
		}
	}
	if got, want := Unpaired([]float64{1, 1, 1}, []float64{2, 2, 2}), (Estimate{2, 0, Unbounded}); got != want {
		t.Errorf("three values a side: %v, want %v", got, want)
	}
}

func TestVerdict(t *testing.T) {
	for _, tt := range []struct {
		e             Estimate
		lower, higher Verdict
	}{
		{Estimate{1, 1, 1}, Same, Same},
		{Estimate{1.03, 1.02, 1.04}, Same, Same},
		{Estimate{1.06, 1.03, 1.2}, Worse, Better},
		{Estimate{1.2, 1.02, 1.3}, Inconclusive, Inconclusive},
		{Estimate{1.04, 1.03, 1.06}, Inconclusive, Inconclusive},
		{Estimate{0.9, 0.8, 0.97}, Better, Worse},
		{Estimate{0.9, 0.8, 0.98}, Inconclusive, Inconclusive},
		{Estimate{5, 0, Unbounded}, Inconclusive, Inconclusive},
	} {
		lower, higher := tt.e.Verdict(0.05, LowerIsBetter), tt.e.Verdict(0.05, HigherIsBetter)
		if lower != tt.lower || higher != tt.higher {
			t.Errorf("%v: %s and %s, want %s and %s", tt.e, lower, higher, tt.lower, tt.higher)
		}
	}
}

func TestChange(t *testing.T) {
	for ratio, want := range map[float64]string{
		1: "0.0%", 0.9999: "0.0%", 1.032: "+3.2%", 0.15: "-85.0%", 0: "-100.0%",
		1e-7: "-99.99%", 12.5: "×12.5", Unbounded: "+∞",
	} {
		if got := Change(ratio); got != want {
			t.Errorf("Change(%v) = %q, want %q", ratio, got, want)
		}
	}
}
