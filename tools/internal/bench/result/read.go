package result

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// ReadRun returns the benchmarks and the machine in what package testing wrote.
func ReadRun(text []byte) *Result {
	var lines []line
	for l := range bytes.Lines(text) {
		if len(l) < maxLine { // a longer one was logged
			lines = append(lines, line{text: strings.TrimRight(string(l), "\n")})
		}
	}
	r := New()
	r.read(lines)
	return r
}

// readText reads the output of go test -bench as people save and paste it.
func readText(name string, text []byte) (*Result, error) {
	var c cleaner
	for _, l := range unwrap(text) {
		c.add(l)
	}
	c.close()
	r := New()
	refused := append(c.refused, r.read(c.clean)...)
	slices.Sort(refused)
	for _, failed := range c.failed {
		r.Warnf("%s: %s failed", name, failed)
	}

	const form = `a result reads "BenchmarkName 1000 1234.5 ns/op", with nothing that the benchmark printed mixed in`
	switch {
	case len(r.Benchmarks) == 0 && len(refused) > 0:
		return nil, fmt.Errorf("%s:%d: cannot read this line; %s", name, refused[0], form)
	case len(r.Benchmarks) == 0:
		return nil, fmt.Errorf("%s holds neither a result saved by repool nor the output of go test -bench; %s", name, form)
	case len(refused) > 0:
		r.Warnf("%s:%d: cannot read this line, so it is left out (%d in all); %s", name, refused[0], len(refused), form)
	}
	if i := slices.IndexFunc(r.Benchmarks, func(b *Benchmark) bool { return b.Config != "" }); i >= 0 {
		r.Warnf("%s has runs under different configurations, which are kept apart, as in %s", name, r.Benchmarks[i].label())
	}
	if before, after := r.side(BaseSide), r.side(WorkSide); len(before) > 0 && len(before)+len(after) == len(r.Benchmarks) {
		r.A, r.B = BaseSide, WorkSide
		r.compareSets(before, after, false)
	}
	r.WarnOfDoubts()
	return r, nil
}

// A configuration is the lines such as "cpu: …" that are in force for a result.
type configuration map[string]string

// read adds the results in clean lines to r, and returns the numbers of those
// that it cannot read.
func (r *Result) read(lines []line) (refused []int) {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.text + "\n")
	}
	type key struct{ pkg, side, name, config string }
	known, configs := map[key]*Benchmark{}, map[*Benchmark]configuration{}
	for reader := benchfmt.NewReader(strings.NewReader(text.String()), ""); reader.Scan(); {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			if l := lines[record.Line-1]; strings.HasPrefix(l.text, "Benchmark") {
				refused = append(refused, l.number)
			}
		case *benchfmt.UnitMetadata:
			if record.Key == "better" {
				r.Better[record.OrigUnit] = record.Value
			}
		case *benchfmt.Result:
			config := configuration{}
			for _, c := range record.Config {
				config[c.Key] = strings.TrimSpace(string(c.Value))
			}
			k := key{pkg: config["pkg"], name: "Benchmark" + string(record.Name), config: fmt.Sprint(config)}
			if side := config["side"]; side == BaseSide || side == WorkSide {
				k.side = side
			}
			if known[k] == nil {
				known[k] = &Benchmark{Name: k.name, Package: k.pkg, Side: k.side}
				r.Benchmarks, configs[known[k]] = append(r.Benchmarks, known[k]), config
				r.Machine = cmp.Or(r.Machine, Machine{GOOS: config["goos"], GOARCH: config["goarch"], CPU: config["cpu"]})
			}
			known[k].Samples = append(known[k].Samples, sampleOf(record))
		}
	}
	tellApart(configs)
	return refused
}

func sampleOf(record *benchfmt.Result) Sample {
	sample := Sample{record.Iters, make(map[string]float64, len(record.Values))}
	for _, v := range record.Values {
		if v.OrigUnit != "" {
			v.Value, v.Unit = v.OrigValue, v.OrigUnit
		}
		if !math.IsNaN(v.Value) && !math.IsInf(v.Value, 0) {
			sample.Values[v.Unit] = v.Value
		}
	}
	return sample
}

// tellApart sets Config in the benchmarks that share a name, to the lines in
// which their configurations differ.
func tellApart(configs map[*Benchmark]configuration) {
	namesakes := map[[3]string][]*Benchmark{}
	for b := range configs {
		k := [3]string{b.Package, b.Side, b.Name}
		namesakes[k] = append(namesakes[k], b)
	}
	for _, list := range namesakes {
		differs := map[string]bool{}
		for _, b := range list[1:] {
			for _, config := range []configuration{configs[list[0]], configs[b]} {
				for key := range config {
					if configs[list[0]][key] != configs[b][key] {
						differs[key] = true
					}
				}
			}
		}
		for _, b := range list {
			var lines []string
			for _, key := range slices.Sorted(maps.Keys(differs)) {
				lines = append(lines, key+": "+cmp.Or(configs[b][key], "none"))
			}
			b.Config = strings.Join(lines, ", ")
		}
	}
}
