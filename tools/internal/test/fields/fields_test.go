package fields

import (
	"os"
	"path/filepath"
	"testing"
)

func TestUses(t *testing.T) {
	for body, want := range map[string]Use{
		`_ = x.f[0]`:                                      0,
		`_ = &T{f: make([]byte, n)}`:                      0,
		`_ = &T{f: in}`:                                   Replaced,
		`_ = T{in}`:                                       Replaced,
		`_ = Other{f: in}`:                                0,
		`v := x.f; v = v[:0]`:                             Rewound,
		`v := x.f; v = v[n:]`:                             0,
		`x.f = append(x.f[:n], in...)`:                    Rewound,
		`if x.f == nil { x.f = shared() }`:                Replaced,
		`_ = x.f[:n]`:                                     0,
		`_ = x.f[:0]`:                                     Rewound,
		`x.f = x.f[:n]`:                                   Rewound,
		`_ = x.f[:min(n, cap(x.f))]`:                      Rewound,
		`clear(x.f)`:                                      Rewound,
		`x.f.Reset()`:                                     Rewound,
		`x.f = append(x.f[:0], in...)`:                    Rewound,
		`x.f = append(x.f, in...)`:                        Replaced,
		`x.f = x.f[n:]`:                                   Replaced,
		`x.f = x.f[:len(x.f)+1]`:                          Replaced,
		`n, x.f = 0, in`:                                  Replaced,
		`*x = T{}`:                                        Replaced,
		`fill(&x.f)`:                                      Replaced,
		`if x.f == nil { x.f = make([]byte, n) }`:         0,
		`if x.f != nil { x.f = nil }`:                     Replaced,
		`if n > 0 { x.f = make([]byte, n) }`:              Replaced,
		`_ = other.f[:0]; other.f = nil`:                  0,
		`_ = pool.Get().(*T).f[:0]`:                       Rewound,
		`_ = pool.Get().(*Other).f[:0]`:                   0,
		`_ = imported.Value().f[:0]`:                      0,
		`imported.Value().f = nil`:                        Replaced,
		`y := pool.Get().(*Generic[int]); _ = y.f[:0]`:    0,
		`y := pool.Get().(*struct{ T }); y.f = y.f[:0:0]`: Rewound,
	} {
		dir := t.TempDir()
		src := `package p
			import ("sync"; "example.com/imported")
			type T struct{ f []byte }
			type Other struct{ f []byte }
			type Generic[E any] struct{ f []E }
			var pool sync.Pool
			func _(x *T, other *Other, in []byte, n int) { ` + body + ` }`
		if err := os.WriteFile(filepath.Join(dir, "p.go"), []byte(src), 0o666); err != nil {
			t.Fatal(err)
		}
		uses, err := Read(dir)
		if got := uses.Of("T", "f"); err != nil || got != want {
			t.Errorf("%s: got %02b (%v), want %02b", body, got, err, want)
		}
	}
}
