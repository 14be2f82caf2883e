package advise

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAdviceForAStack(t *testing.T) {
	const own = " < shop/api.handle:7 < net/http.(*conn).serve"
	for _, c := range []struct {
		calls       string
		size        int64
		advice, why string
	}{
		{"runtime.newobject", 4096, Pool, "soon garbage"},
		{"runtime.newobject", 64, Leave, "tiny (64 B)"},
		{"runtime.mallocgc < runtime.makeslice", 1000, Slice, "SlicePool"},
		{"runtime.growslice", 4096, Preallocate, "slice grows"},
		{"runtime.slicebytetostring", 4096, Leave, "strings"},
		{"slices.Clone[go.shape.[]example.test/a.T]", 4096, Slice, "SlicePool"},
		{"bytes.growSlice < bytes.(*Buffer).grow < bytes.(*Buffer).Write < encoding/json.(*Encoder).Encode", 4096, Buffer, "json.(*Encoder).Encode"},
		{"bytes.growSlice < bytes.(*Buffer).grow < encoding/json.stringEncoder < encoding/json.(*Encoder).Encode", 4096, Leave, "inside json."},
		{"strings.Clone < dep.test/lib.Render", 4096, Leave, "inside lib.Render"},
		{"dep.test/lib.grow < dep.test/lib.(*Writer).Write", 1 << 20, Pool, "Reset method"},
		{"dep.test/lib.grow < dep.test/lib.(*Writer).Write", 2048, Leave, "inside lib."},
		{"google.golang.org/grpc/mem.newSizedBufferPool.func1 < sync.(*Pool).Get < dep.test/lib.Invoke", 1 << 20, IOPool, "gRPC"},
		{"net.newFD < net.(*Dialer).DialContext < net.(*Resolver).exchange < net.LookupHost", 4096, Leave, "inside net.LookupHost"},
		{"net.(*Dialer).DialContext < net.(*Resolver).exchange < net.(*Dialer).DialContext", 4096, Connections, "in a pool"},
		{"bytes.growSlice < bytes.(*Buffer).Write < bufio.(*Writer).Flush < encoding/xml.Marshal", 4096, Leave, "inside xml.Marshal"},
		{"bytes.growSlice < bytes.(*Buffer).Write < html/template.(*Template).ExecuteTemplate", 4096, Buffer, "bytes.Buffer grows"},
		{"strings.(*Builder).WriteRune < strings.Map", 4096, Leave, "strings"},
		{"strings.(*Builder).WriteString < net/url.Values.Encode", 4096, Leave, "strings"},
		{"strings.(*Builder).Write < fmt.Fprintf", 4096, Preallocate, "strings.Builder"},
		{"strconv.formatBits < strconv.AppendInt", 4096, Preallocate, "slice grows"},
		{"strings.Clone < dep.test/lib.(*Node).AppendChild", 4096, Leave, "inside lib."},
		{"image.NewRGBA", 1 << 20, Pool, "image.NewRGBA builds"},
		{"dep.test/lib.NewEncoder", 512, Leave, "inside lib.NewEncoder"},
		{"runtime.mapassign_faststr", 288, Leave, "maps are small"},
		{"dep.test/lib.NewEncoder", 1 << 20, Pool, "Reset method"},
		{"reflect.Value.grow < encoding/json.(*decodeState).array < encoding/json.Unmarshal", 4096, Pool, "json.Unmarshal grows"},
		{"compress/flate.NewWriter < compress/gzip.(*Writer).Write", 1 << 20, IOPool, "new compressor"},
		{"bufio.NewReaderSize < bufio.NewReader < compress/gzip.(*Reader).Reset < compress/gzip.NewReader", 4096, IOPool, "decompressor"},
		{"bufio.(*Scanner).Scan", 4096, Slice, "Scanner"},
		{"net/http/httputil.(*ReverseProxy).copyBuffer < net/http/httputil.(*ReverseProxy).ServeHTTP", 32 << 10, IOPool, "BufferPool"},
		{"bufio.NewWriterSize < net/http.newBufioWriterSize < net/http.(*response).Write", 4096, Leave, "inside http."},
		{repoolPath + ".(*SlicePool[go.shape.uint8]).miss < " + repoolPath + ".(*SlicePool[go.shape.uint8]).Get", 4096, Pool, "keeps missing (its Get is at code.go:7)"},
		{"fmt.init.func1 < sync.(*Pool).Get < fmt.newPrinter < fmt.Fprintf", 176, Leave, "inside fmt.Fprintf"},
		{"net.newFD < net.(*Dialer).DialContext < net.Dial", 96, Connections, "in a pool"},
		{"net.(*Dialer).DialContext < dep.test/lib.Open < database/sql.dsnConnector.Connect < database/sql.(*DB).Query", 4096, Connections, "sql.DB"},
	} {
		r := advise(t, 0, heapProfile().alloc(c.calls+own, c.size, 100*mib, 0).file(t))
		wantSites(t, r, c.advice+" shop/api.handle:7 100%")
		if s := r.Sites[0]; !strings.Contains(s.Why, c.why) || s.Size != c.size || (s.Snippet == "") != (s.Advice == Leave) {
			t.Errorf("%s: got %+v, want %q", c.calls, s, c.why)
		}
	}
}

// busyProfiles show 10 s of CPU: 20% in allocation, 30% in collection.
func busyProfiles() (cpu, heap builder) {
	cpu = cpuProfile().
		spend("runtime.memclrNoHeapPointers < runtime.mallocgc < runtime.makeslice < main.read:10", 1500).
		spend("runtime.mallocgc < runtime.newobject < main.parse:20", 500).
		spend("runtime.gcDrain < runtime.gcBgMarkWorker", 2000).
		spend("runtime.gcAssistAlloc < runtime.mallocgc < runtime.makeslice < main.read:10", 1000).
		spend("runtime.gopreempt_m < runtime.newstack < runtime.morestack < main.work:1", 1000).
		spend("main.work:1", 4000).
		spend("runtime.mallocgc < runtime/pprof.profileWriter", 5000)
	heap = heapProfile().
		alloc("main.remember:30", 1000, 300*mib, 290*mib).
		alloc("main.parse:20", 4096, 100*mib, 0).
		alloc("main.read:10", 1000, 500*mib, mib).
		alloc("main.rare:40", 1000, 10*mib, 0).
		alloc("net/http.readRequest < net/http.(*conn).serve", 256, 80*mib, 0).
		alloc("net.newFD < net/http.(*Server).Serve < main.main:50", 256, 10*mib, 0).
		alloc("compress/flate.NewWriter < runtime/pprof.writeHeapProto < main.logged:60", mib, 900*mib, 0)
	return cpu, heap
}

func TestSharesGainsAndOrder(t *testing.T) {
	cpu, heap := busyProfiles()
	r := advise(t, 0, heap.file(t), cpu.file(t))
	// The CPU profile tells the slice from the object; the sizes suggest the opposite.
	wantSites(t, r, "slice main.read:10 50%, pool main.parse:20 10%, leave main.remember:30 30%, leave main.rare:40 1%")
	for name, pair := range map[string][2]float64{
		"allocation": {r.CPU.Allocation, 0.2}, "collection": {r.CPU.Collection, 0.3}, "total": {r.CPU.Total, 0.5},
		"first gain": {r.Sites[0].Gain, 0.15 + 0.5*0.3}, "net/http": {r.Elsewhere[0].Share, 0.09},
	} {
		if math.Abs(pair[0]-pair[1]) > 1e-9 {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
	if r.Verdict != Worthwhile || !strings.Contains(r.Sites[2].Why, "lives on") || !strings.Contains(r.Tuning, "GOGC=400") || !strings.Contains(r.Tuning, "GOMEMLIMIT") {
		t.Errorf("%+v", r)
	}
	if top := r.Flame.Calls[0]; r.Flame.Bytes != 1000*mib || top.Function != "main.read" || top.Bytes != 500*mib || !top.Own {
		t.Errorf("the flame graph has %d bytes, and first %+v", r.Flame.Bytes, top)
	}
	wantSites(t, advise(t, 0, "-top", "1", cpu.file(t), heap.file(t)), "slice main.read:10 50%")
	wantSites(t, advise(t, 0, cpu.file(t)), "slice main.read:10 0%, pool main.parse:20 0%")
}

func TestFleetIsMerged(t *testing.T) {
	a := heapProfile().alloc("main.a:1", 1000, 300*mib, 0).alloc("main.b:2", 1000, 200*mib, 0)
	b := newProfile("alloc_space/bytes", "alloc_objects/count").sample("main.b:2", 500*mib, 500*mib/1000)
	wantSites(t, advise(t, 0, writeFile(t, a.raw()), writeFile(t, gzipped(b.raw()))), "pool main.b:2 70%, pool main.a:1 30%")
}

func TestSizesAloneShowGrowth(t *testing.T) {
	heap := heapProfile()
	for _, size := range []int64{512, 1024, 2048, 4096} {
		heap.alloc("main.grow:1", size, size*mib/32, 0)
	}
	for _, size := range []int64{2048, 2304, 2688, 3072} { // neighbouring size classes
		heap.alloc("main.vary:2", size, 40*mib, 0)
	}
	wantSites(t, advise(t, 0, heap.file(t)), "preallocate main.grow:1 60%, slice main.vary:2 40%")
}

func TestGoroutinesAndDials(t *testing.T) {
	cpu := cpuProfile().
		spend("runtime.newproc1 < runtime.newproc < main.fanOut:5", 400).
		spend("runtime.copystack < runtime.newstack < main.deep:9 < main.fanOut.func1:6", 3000).
		spend("runtime.copystack < main.deep:9 < main.handle:3 < net/http.(*conn).serve", 500).
		spend("runtime.gdestroy < runtime.goexit0 < runtime.mcall", 100).
		spend("runtime.findRunnable < runtime.schedule < runtime.goexit0 < runtime.mcall", 3900).
		spend("syscall.Connect < net.(*Dialer).DialContext < net/http.(*Transport).dialConn < net/http.(*Transport).dialConnFor", 2000).
		spend("net/http.(*Transport).roundTrip < net/http.(*Client).do < main.call:12", 100)
	heap := heapProfile().alloc("main.fanOut:5", 16, 10*mib, 0).alloc("bufio.NewReaderSize < net/http.(*Transport).dialConn", 4096, 90*mib, 0)
	r := advise(t, 0, cpu.file(t), heap.file(t))
	wantSites(t, r, "workers main.fanOut:5 10%, connections main.call:12 90%")
	if r.CPU.Goroutines != 0.4 || r.Sites[0].Gain != 0.35 || r.Sites[1].Gain != 0.2 {
		t.Errorf("%+v, with gains of %v and %v", r.CPU, r.Sites[0].Gain, r.Sites[1].Gain)
	}
}

func TestYieldsCountOnlyBesideCollection(t *testing.T) {
	for collecting, want := range map[int64]float64{3000: 0.5, 100: 0.02} {
		cpu := cpuProfile().spend("runtime.schedule < runtime.gosched_m < runtime.mcall", 2000).
			spend("runtime.bgsweep", collecting).spend("main.work:1", 8000-collecting)
		if got := advise(t, 0, cpu.file(t)).CPU.Collection; got != want {
			t.Errorf("collection is %v, want %v", got, want)
		}
	}
}

func TestLittleToWinStopsTheAdvice(t *testing.T) {
	_, heap := busyProfiles()
	cpu := cpuProfile().spend("main.work:1", 9700).spend("runtime.mallocgc < main.read:10", 300)
	if r := advise(t, 0, cpu.file(t), heap.file(t)); r.Verdict != Little || len(r.Sites) > 0 || r.Tuning != "" || !strings.Contains(r.Summary, "3.0%") {
		t.Errorf("%+v", r)
	}
	// One sample in 25 does not show that there is little.
	thin := cpuProfile().spend("main.work:1", 240).spend("runtime.mallocgc < main.read:10", 10)
	if r := advise(t, 0, thin.file(t), heap.file(t)); r.Verdict != Worthwhile || r.CPU != nil {
		t.Errorf("%+v", r)
	}
}

func TestCheapDialsAreStillNamed(t *testing.T) {
	for dialling, notes := range map[int64]int{300: 1, 20: 0} {
		cpu := cpuProfile().spend("main.work:1", 9700).spend("net.Dial < main.call:12", dialling)
		r := advise(t, 0, cpu.file(t), heapProfile().alloc("main.work:1", 64, 100*mib, 0).file(t))
		if r.Verdict != Little || len(r.Notes) != notes || notes > 0 && !strings.Contains(r.Notes[0], "main.call (code.go:12)") {
			t.Errorf("with %d ms of dialling: %+v", dialling, r)
		}
	}
}

func TestIdleIsNotHealthy(t *testing.T) {
	start := heapProfile().alloc("runtime.allocm", 2048, mib, mib).file(t)
	for _, files := range [][]string{
		{cpuProfile().file(t)},
		{heapProfile().file(t)},
		{start},
		{start, cpuProfile().spend("runtime.futex", 30).file(t)},
	} {
		if r := advise(t, 2, files...); r.Verdict != Idle || !strings.Contains(r.Summary, "idle") || len(r.Sites) > 0 {
			t.Errorf("%+v", r)
		}
	}
}

func TestAHugeLineHidesNoOther(t *testing.T) {
	cpu, _ := busyProfiles()
	heap := heapProfile().
		alloc("compress/flate.NewWriter < main.send:1", mib, 9000*mib, 0).
		alloc("compress/flate.(*compressor).close < main.send:2", mib, 900*mib, 0).
		alloc("io.ReadAll < main.receive:3", 1000, 50*mib, 0).
		alloc("main.rare:4", 1000, 3*mib, 0).
		alloc("net/http.readRequest", 256, 47*mib, 0)
	r := advise(t, 0, cpu.file(t), heap.file(t))
	wantSites(t, r, "iopool main.send:1 99%, iopool main.receive:3 0%")
	if sites := r.Sites; !strings.Contains(sites[0].Why, "include line 2") || !strings.Contains(sites[1].Why, "50% of the bytes that the changes above leave") {
		t.Errorf("%+v", sites)
	}
}

func TestFixTriesWhatPaysInOneBenchmark(t *testing.T) {
	busy, _ := busyProfiles()
	calm := cpuProfile().spend("main.work:1", 9700).spend("runtime.mallocgc < main.f:1", 300)
	heap := heapProfile().alloc("main.kept:1", 1000, 9000*mib, 9000*mib)
	for i := range 12 {
		heap.alloc(fmt.Sprintf("main.f:%d", i), 1000, 100*mib, 0)
	}
	for _, c := range []struct {
		cpu          builder
		trials, want int
	}{{busy, 0, 0}, {busy, 12, 12}, {calm, 1, 0}, {calm, 12, 1}} {
		e := newEvidence()
		if err := errors.Join(e.add(c.cpu.Profile), e.add(heap.Profile)); err != nil {
			t.Fatal(err)
		}
		if got := analyze(e, options{top: defaultTop, trials: c.trials}).linesToFix(); len(got) != c.want {
			t.Errorf("with %d benchmarks: %v", c.trials, got)
		}
	}
	wantRefusal(t, "-fix needs -bench", "-fix", heap.file(t))
	wantRefusal(t, "need -fix", "-diff", "-bench", ".")
}

func TestSlicesOfOneValueAreOneChange(t *testing.T) {
	dir := t.TempDir()
	code := `package main
func fill(c, other *context) {
	json.Unmarshal(data, &c.in)
	out := &c.out
	out.list = append(out.list, 1)
	other.list = append(other.list, 1)
}`
	if err := os.WriteFile(filepath.Join(dir, "code.go"), []byte(code), 0o666); err != nil {
		t.Fatal(err)
	}
	heap := heapProfile().alloc("reflect.Value.grow < encoding/json.Unmarshal < main.fill:3", 1000, 20*mib, 0).
		alloc("main.fill:5", 1000, 50*mib, 0).alloc("main.fill:6", 1000, 30*mib, 0)
	wantSites(t, advise(t, 0, "-source", dir, heap.file(t)), "pool main.fill:3 70%, preallocate main.fill:6 30%")
}

func TestVerdictDoesNotDependOnWhoseCodeItIs(t *testing.T) {
	for _, stack := range []string{"dep.test/lib.Parse:3 < shop.handle:4", "dep.test/lib.Parse:3"} {
		file := heapProfile().alloc(stack, 1000, 100*mib, 0).file(t)
		theirs, mine := advise(t, 0, file), advise(t, 0, file, "-own", "dep.test/...")
		for _, r := range []*Result{theirs, mine} {
			wantSites(t, r, "pool dep.test/lib.Parse:3 100%")
			if s := r.Sites[0]; r.Verdict != Worthwhile || s.Dependency != (r == theirs) || strings.Contains(s.Why, "dependency") != s.Dependency {
				t.Errorf("%+v", r)
			}
		}
	}
}

func TestGRPCBuffersAreOneChange(t *testing.T) {
	const mem, reader = "google.golang.org/grpc/internal/mem.", " < dep.test/lib.reader"
	heap := heapProfile().alloc(mem+"(*sizedBufferPool).Get:1"+reader, mib, 70*mib, 0).alloc(mem+"(*SimpleBufferPool).Get:2"+reader, mib, 30*mib, 0)
	wantSites(t, advise(t, 0, heap.file(t)), "iopool "+mem+"(*sizedBufferPool).Get:1 100%")
}

func TestNodesOfOneCallHaveAJointShare(t *testing.T) {
	cpu, _ := busyProfiles()
	const call = " < main.expr:9 < main.handle:3"
	heap := heapProfile().alloc("main.leaf:1 < main.expr:9"+call, 32, 30*mib, 0).alloc("main.expr:8"+call, 64, 40*mib, 0).
		alloc("main.leaf:1 < main.other:5", 32, 20*mib, 0).alloc("main.kept:2"+call, 64, 10*mib, 9*mib)
	wantSites(t, advise(t, 0, cpu.file(t), heap.file(t)), "arena main.handle:3 70%, leave main.leaf:1 20%, leave main.kept:2 10%")
}

func TestNoFigureForWhatWasNotMeasured(t *testing.T) {
	delta := heapProfile()
	delta.DurationNanos = 5e9
	for want, b := range map[string]builder{
		"show 30 ms of CPU,":           cpuProfile().spend("runtime.futex", 30),
		"show 1 MiB allocated,":        heapProfile().alloc("runtime.allocm", 2048, mib, mib),
		"only at a garbage collection": delta,
	} {
		if r := advise(t, 2, b.file(t)); !strings.Contains(r.Summary, want) {
			t.Errorf("got %q, want %q", r.Summary, want)
		}
	}
}

func TestSourceBuiltElsewhere(t *testing.T) {
	dir := t.TempDir()
	code := "\ufeffpackage main\r\n\r\nfunc fill() {\r\n\ts = append(s, 1)\r\n}\r\n"
	if err := os.WriteFile(filepath.Join(dir, "code.go"), []byte(code), 0o666); err != nil {
		t.Fatal(err)
	}
	r := advise(t, 0, "-source", dir, heapProfile().alloc("main.fill.func1:4", 1000, 60*mib, 0).alloc("main.moved:4", 1000, 40*mib, 0).file(t))
	wantSites(t, r, "preallocate main.fill.func1:4 60%, pool main.moved:4 40%")
	if r.Sites[0].Source != "s = append(s, 1)" || r.Sites[1].Source != "" {
		t.Errorf("the source lines are %q and %q", r.Sites[0].Source, r.Sites[1].Source)
	}
}
