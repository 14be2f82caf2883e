package bench

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/repool/repool/tools/internal/bench/golist"
)

// Package testing prints results on standard output, in pieces, among whatever
// the benchmarks print. So each package is built with one more benchmark, which
// runs first and gives testing a file of its own to write to. It is added through
// go build's -overlay, and never reaches the user's folder.
const (
	injectedName    = "BenchmarkRepoolOpensItsResults"
	injectedFile    = "0-repool_test.go" // benchmarks run in the order of their files' names
	resultsVariable = "REPOOL_BENCH_RESULTS"
)

// Each benchmark inherits the writer w of its parent. The imports have names that
// the package is unlikely to declare.
const injectedSource = `package %s

import (
	repoolos "os"
	repoolreflect "reflect"
	repooltesting "testing"
	repoolunsafe "unsafe"
)

func ` + injectedName + `(b *repooltesting.B) {
	results, err := repoolos.OpenFile(repoolos.Getenv("` + resultsVariable + `"), repoolos.O_WRONLY|repoolos.O_APPEND, 0)
	if err != nil {
		b.Fatal(err)
	}
	w := repoolreflect.ValueOf(b).Elem().FieldByName("parent").Elem().FieldByName("w")
	repoolreflect.NewAt(w.Type(), repoolunsafe.Pointer(w.UnsafeAddr())).Elem().Set(repoolreflect.ValueOf(results))
	b.SkipNow()
}
`

// injection returns the file to add to p, or nil where no file can be added: the
// go command takes one overlay, and none in the module cache.
func (t *tree) injection(p golist.Package) map[string][]byte {
	if rel, err := filepath.Rel(t.goEnv.GOMODCACHE, p.Dir); err == nil && filepath.IsLocal(rel) || strings.Contains(t.goEnv.GOFLAGS, "-overlay") {
		return nil
	}
	return map[string][]byte{filepath.Join(p.Dir, injectedFile): fmt.Appendf(nil, injectedSource, p.FirstToRun())}
}
