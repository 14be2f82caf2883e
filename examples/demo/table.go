package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"
)

func printMethod(w io.Writer, p plan) {
	fmt.Fprintf(w, "%d rounds of %v a variant, on %d connections. Servers and load share %d cores; %s.\n",
		p.rounds, p.turn, p.conns, runtime.GOMAXPROCS(0), runtime.Version())
}

func printRules(w io.Writer, rules [][]byte, results []result) {
	fmt.Fprintf(w, "\n%d rules of %s, each parsed into a tree and evaluated.\n\n", len(rules), sizeRange(rules))
	printRounds(w, results)
	plain, textbook, ours := results[0], results[1], results[2]
	fmt.Fprintf(w, "\nWith an arena, repool serves %.2f× the requests of no pool, and %.2f× those of sync.Pool.\n",
		speedup(ours, plain), speedup(ours, textbook))
}

func printOrders(w io.Writer, p plan, small, answers, large [][]byte, results []result) {
	fmt.Fprintf(w, "\n%d orders of %s; answers of %s before gzip level %d.\n",
		len(small), sizeRange(small), sizeRange(answers), gzipLevel)
	fmt.Fprintf(w, "Then %d overlapping orders of %s, %v of small ones at up to %d a second, and one collection.\n\n",
		p.spikeConns, sizeRange(large), p.calm, calmConns*time.Second/calmPause)
	printRounds(w, results)
	printRow(w, results, "heap held after the spike", func(r result) string { return size(r.held) })

	plain, textbook, ours := results[0], results[1], results[2]
	fmt.Fprintf(w, "\nBeside no pool, repool serves %.2f× the requests and allocates %.1f%% fewer bytes for each.\n",
		speedup(ours, plain), 100-100*ours.bytesEach()/plain.bytesEach())
	fmt.Fprintf(w, "Beside sync.Pool, it serves %.2f× the requests and holds %.1f%% of the heap after the spike.\n",
		speedup(ours, textbook), 100*float64(ours.held)/float64(textbook.held))
}

func printRow(w io.Writer, results []result, label string, cell func(result) string) {
	fmt.Fprintf(w, "%-26s", label)
	for _, r := range results {
		fmt.Fprintf(w, "%13s", cell(r))
	}
	fmt.Fprintln(w)
}

func printRounds(w io.Writer, results []result) {
	row := func(label string, cell func(result) string) { printRow(w, results, label, cell) }
	row("", func(r result) string { return r.title })
	row("requests a second", func(r result) string { return fmt.Sprintf("%.0f", quantile(r.rates, 0.5)) })
	row("p50 latency", func(r result) string { return millis(quantile(r.latencies, 0.5)) })
	row("p99 latency", func(r result) string { return millis(quantile(r.latencies, 0.99)) })
	row("bytes a request", func(r result) string { return fmt.Sprintf("%.0f", r.bytesEach()) })
	row("allocations a request", func(r result) string { return fmt.Sprintf("%.1f", r.each(r.after.Allocs-r.before.Allocs)) })
	row("collections", func(r result) string { return fmt.Sprint(r.after.Collections - r.before.Collections) })
	row("pause time", func(r result) string { return millis(r.after.Pause - r.before.Pause) })
	row("peak heap", func(r result) string { return size(r.after.PeakHeap) })
}

func (r result) each(total uint64) float64 { return float64(total) / float64(len(r.latencies)) }

func (r result) bytesEach() float64 { return r.each(r.after.Bytes - r.before.Bytes) }

// speedup is the median, over the rounds, of a's rate over b's.
func speedup(a, b result) float64 {
	ratios := slices.Clone(a.rates)
	for i := range ratios {
		ratios[i] /= b.rates[i]
	}
	return quantile(ratios, 0.5)
}

func quantile[T cmp.Ordered](xs []T, q float64) T {
	return slices.Sorted(slices.Values(xs))[int(q*float64(len(xs)))]
}

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

func size(n uint64) string {
	if n < 1<<19 {
		return fmt.Sprintf("%.1f KiB", float64(n)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(n)/(1<<20))
}

func sizeRange(all [][]byte) string {
	byLen := func(a, b []byte) int { return cmp.Compare(len(a), len(b)) }
	return size(uint64(len(slices.MinFunc(all, byLen)))) + " to " + size(uint64(len(slices.MaxFunc(all, byLen))))
}
