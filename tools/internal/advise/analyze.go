package advise

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/repool/repool/tools/internal/human"
)

// heavyCollect is the share of CPU from which collector settings are suggested.
const heavyCollect = 0.10

// options are the user's choices about the analysis.
type options struct {
	own         []string // import paths; none: decided by where the files lie
	benchmarked []string // modules, which are the user's wherever their files lie
	sourceDir   string
	top         int
	trials      int // with -fix, the number of benchmarks: a gain in one of them is worth a trial
}

// analyze turns evidence into advice.
func analyze(e *evidence, opt options) *Result {
	markOwn(e.frames, opt)
	a := attribute(e, newSourceFinder(opt.sourceDir), func(*frame) bool { return true })
	r := &Result{Sites: []Site{}, Notes: e.notes}
	t, idle := r.measure(e, a)
	if idle != "" {
		r.Verdict, r.Summary = Idle, idle
		return r
	}
	t.parts = float64(max(opt.trials, 1))
	if t.cpu > 0 && t.winnable()*t.parts < littleCost {
		r.Verdict = Little
		r.Summary = fmt.Sprintf("Little to win: allocation, collection, goroutines and dialling take only %s of CPU. "+
			"Reuse will not make this faster.", human.Percent(t.winnable()))
		r.noteDials(a, t)
		return r
	}

	a, judged := rankWithDependencies(a, t)
	if opt.trials > 0 && opt.top == defaultTop {
		for opt.top < len(judged) && judged[opt.top].actionable() {
			opt.top++
		}
	}
	gain, share := r.listSites(judged, opt.top)
	if !a.hasSite(func(s *site) bool { return s.own }) {
		r.note("None of the profiled code looks like yours. Name your module with -own.")
	}
	r.listElsewhere(a, t)
	r.Tuning = tuning(r)
	switch {
	case gain+share == 0 && t.cpu > 0:
		r.Verdict = Little
		r.Summary = fmt.Sprintf("Little left to win by reuse: allocation, collection, goroutines and dialling take %s of CPU, "+
			"but no line is worth changing.", human.Percent(t.winnable()))
	case gain+share == 0:
		r.Verdict, r.Summary = Little, "Little left to win by reuse: no line is worth changing."
	case t.cpu > 0:
		r.Verdict = Worthwhile
		r.Summary = fmt.Sprintf("Allocation, collection, goroutines and dialling take %s of CPU. The changes below can win at most %s.",
			human.Percent(t.winnable()), human.Percent(max(min(gain, t.winnable()), r.Sites[0].Gain)))
	default:
		r.Verdict = Worthwhile
		r.Summary = fmt.Sprintf("The changes below can save at most %s of the bytes allocated.", human.Percent(share))
	}
	return r
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// noteDials names a line that keeps dialling, where that takes too little CPU to
// be advised: each dial also waits for the network, which no profile shows.
func (r *Result) noteDials(a *attribution, t totals) {
	s := a.most(func(s *site) float64 { return s.cpu[costDial] })
	if s != nil && s.cpu[costDial] > max(float64(2*cpuSample), minGain*t.cpu) {
		r.note("Connections are dialled again and again for %s (%s:%d). That takes little CPU, "+
			"but each dial also waits for the network, so keeping them open may still cut latency.", s.short(), path.Base(s.file), s.line)
	}
}

// listSites returns what the changes that it lists can win of CPU and of bytes.
func (r *Result) listSites(judged []judgement, top int) (gain, share float64) {
	for _, j := range judged[:min(len(judged), top)] {
		remedy := remedies[j.pattern]
		r.Sites = append(r.Sites, Site{
			File: j.file, Line: j.line, Function: j.name, Share: j.share, Size: j.size, Gain: j.gain,
			Advice: remedy.advice, Why: j.why(), Source: j.source.text, Snippet: snippet(remedy.snippet),
			Dependency: j.inDependency(), path: j.source.path,
		})
		if j.actionable() {
			gain, share = gain+j.gain, share+j.share
		}
	}
	if len(judged) > top {
		r.note("%d more lines are not shown; -top shows more.", len(judged)-top)
	}
	return gain, share
}

func (r *Result) listElsewhere(a *attribution, t totals) {
	for pkg, bytes := range a.elsewhere {
		if bytes > 0 && bytes >= minShare*t.bytes {
			r.Elsewhere = append(r.Elsewhere, Elsewhere{pkg, bytes / t.bytes})
		}
	}
	slices.SortFunc(r.Elsewhere, func(x, y Elsewhere) int {
		return cmp.Or(cmp.Compare(y.Share, x.Share), cmp.Compare(x.Package, y.Package))
	})
}

// tuning suggests collector settings where collection is heavy. The collector's
// work is inversely proportional to GOGC, and the heap grows to the live heap
// times 1+GOGC/100, or to at least 4 MiB times GOGC/100.
func tuning(r *Result) string {
	if r.CPU == nil || r.CPU.Collection < heavyCollect {
		return ""
	}
	live := 0.0
	if r.Allocated != nil {
		live = float64(r.Allocated.Live)
	}
	gogc, price := 400.0, "a heap of five times the live data instead of twice"
	if live > 1<<30 {
		gogc = 200
	}
	if live > 0 {
		heap := func(gogc float64) string { return human.Bytes(max(live*(1+gogc/100), (4<<20)*gogc/100)) }
		price = fmt.Sprintf("a heap of about %s instead of %s", heap(gogc), heap(100))
	}
	return fmt.Sprintf("Collection takes %s of CPU. If GOGC is at its default of 100, GOGC=%.0f could save up to %s of CPU "+
		"with no change to the code, for %s. Set GOMEMLIMIT with it, a little under the memory that the process may use; "+
		"a limit close to the live heap causes this cost by itself.",
		human.Percent(r.CPU.Collection), gogc, human.Percent(r.CPU.Collection*(1-100/gogc)), price)
}
