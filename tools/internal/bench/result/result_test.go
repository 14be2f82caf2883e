package result

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/repool/repool/tools/internal/stats"
)

func show(t *testing.T, r *Result, format string) string {
	t.Helper()
	var out strings.Builder
	if err := r.Show(&out, io.Discard, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestPairVariants(t *testing.T) {
	for _, tt := range []struct{ list, names, pairs, warning string }{
		{"NoPool,Pool", "GetPool GetNoPool", "GetNoPool>GetPool", ""},
		{"Pool,NoPool", "Pool NoPool", "Pool>NoPool", ""},
		{"NoPool,Pool", "Pool/NoPool Pool/Pool Other", "Pool/NoPool>Pool/Pool", ""},
		{"Pool,SyncPool,Repool", "X_Repool X_SyncPool X_Pool", "X_Pool>X_SyncPool X_Pool>X_Repool", ""},
		{"old,new", "X/impl=old/n=1 X/impl=new/n=1 X/impl=new/n=2", "X/impl=old/n=1>X/impl=new/n=1", "X/impl=new/n=2 exists on one side only"},
		{"A,B,C", "X/A X/B X/C Y/A Y/B", "X/A>X/B X/A>X/C Y/A>Y/B", "no variant C"},
		{"A,B,C", "X/A X/C Y/A Y/B", "X/A>X/C Y/A>Y/B", ""},
		{"1,10", "X/n=1 X/n=10 X/n=100", "X/n=1>X/n=10", ""},
		{"With,Without", "WithoutPool WithPool", "WithPool>WithoutPool", ""},
		{"nopool,pool", "NoPoolGet PoolGet", "NoPoolGet>PoolGet", ""},
		{"A,B", "JSONA JSONB", "JSONA>JSONB", ""},
		{"BenchmarkOld,Benchmarkñ", "Old ñ", "Old>ñ", ""},
		{"no pool,a pool", "X/no_pool X/a_pool", "X/no_pool>X/a_pool", ""},
		{"A,B,Typo", "X/A X/B", "", "differ only in A and Typo; the benchmarks are BenchmarkX/A, BenchmarkX/B"},
	} {
		r := New()
		names := strings.Fields(tt.names)
		for _, name := range names {
			r.Benchmarks = append(r.Benchmarks, &Benchmark{Name: "Benchmark" + name})
		}
		words, err := ParseVariants(tt.list)
		if err != nil {
			t.Fatal(err)
		}
		pairs, err := r.PairVariants(words)
		var got []string
		for _, p := range pairs {
			got = append(got, names[p[0]]+">"+names[p[1]])
		}
		said := strings.Join(r.Warnings, "\n")
		if err != nil {
			said = err.Error()
		}
		if strings.Join(got, " ") != tt.pairs || !strings.Contains(said, tt.warning) || tt.warning == "" && said != "" {
			t.Errorf("-compare %s on %s: got %v and %q", tt.list, tt.names, got, said)
		}
	}
}

func TestUnitsAndTheirDirections(t *testing.T) {
	for _, tt := range []struct {
		unit    string
		a, b    float64
		allocs  float64
		verdict stats.Verdict
		warns   bool
	}{
		{Time, 10, 20, 0, stats.Worse, false},
		{"MB/s", 10, 20, 0, stats.Better, false},
		{"p99-ns", 10, 20, 0, stats.Worse, false},
		{"hits/op", 10, 20, 0, stats.Better, false}, // as declared
		{"widgets/op", 10, 20, 0, stats.Worse, true},
		{Allocs, 0, 1, 0, stats.Worse, false},
		{Bytes, 0, 3, 0, stats.Same, false}, // stray bytes
		{Bytes, 0, 3, 1, stats.Worse, false},
		{Bytes, 0, 300, 0, stats.Worse, false},
	} {
		r := New()
		r.Paired, r.Better["hits/op"] = true, "higher"
		for _, v := range []float64{tt.a, tt.b} {
			s := Sample{1000, map[string]float64{Allocs: tt.allocs}}
			s.Values[tt.unit] = v
			r.Benchmarks = append(r.Benchmarks, &Benchmark{Samples: slices.Repeat([]Sample{s}, 8)})
		}
		r.Rows = []Row{r.Compare(0, 1, tt.unit, 8)}
		r.WarnOfDoubts()
		show(t, r, "json")
		if r.Rows[0].Verdict != tt.verdict || (len(r.Warnings) > 0) != tt.warns {
			t.Errorf("%+v: got %+v and %q", tt, r.Rows[0], r.Warnings)
		}
	}
}

func TestFormat(t *testing.T) {
	for _, tt := range []struct {
		value      float64
		unit, want string
	}{
		{1234, Time, "1.234µs"}, {0, Time, "0s"}, {48, Bytes, "48B"}, {2048, Bytes, "2.000KiB"},
		{3, Allocs, "3"}, {0.25, "hits/op", "0.25"}, {2.5e6, "ops/s", "2.500M"}, {1.048576, "MB/s", "1.000MiB/s"}, {5e6, "pause-ns/op", "5.000ms"},
	} {
		if got := format(tt.value, tt.unit); got != tt.want {
			t.Errorf("%v %s: got %q, want %q", tt.value, tt.unit, got, tt.want)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	r := New()
	r.Rows = []Row{{Name: "Benchmark_a_b/_x_|<b>*[l](u)`\n\x1b[2J\u202e", Unit: Time, Verdict: stats.Worse}}
	if got, want := show(t, r, "markdown"), "| Benchmark_a_b/\\_x\\_\\|&#60;b&#62;\\*\\[l\\](u)\\`��\\[2J� | ns/op |"; !strings.Contains(got, want) {
		t.Errorf("no %s in:\n%s", want, got)
	}
	if got := show(t, r, "text"); strings.ContainsAny(got, "\x1b\u202e") {
		t.Errorf("a control character in %q", got)
	}
}

func TestVerdictIsTheLastColumnToGo(t *testing.T) {
	r := New()
	r.Rows = []Row{{Name: "BenchmarkEncode/size=4096/pool=repool-16", Unit: Time, A: 1200, B: 1400, Rounds: 12, Verdict: stats.Inconclusive}}
	for width, want := range map[int]string{
		120: "benchmark unit A B change interval samples verdict",
		80:  "benchmark unit B change verdict",
		50:  "benchmark unit verdict",
		30:  "benchmark verdict",
	} {
		lines := strings.Split(r.sections(false)[0].text(width), "\n")
		if strings.Join(strings.Fields(lines[0]), " ") != want || !strings.Contains(lines[1], "repool-16") || len([]rune(lines[1])) > width {
			t.Errorf("in %d columns, want %s:\n%s", width, want, strings.Join(lines, "\n"))
		}
	}
}
