//go:build repoolcheck && !race

package arena_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/repool/repool/arena"
	"github.com/repool/repool/pooltest"
)

func TestStaleWriteIsCaught(t *testing.T) {
	pool := arena.Pool{Name: "nodes"}
	a := pool.Get()
	n, text := tree(a, 3), arena.Clone(a, []byte("abc"))
	pool.Put(a)
	if string(text) != "\xdb\xdb\xdb" {
		t.Errorf("read %q after Put, want poison", text)
	}
	n.junk = 1
	wantPanic(t, func() {
		for range 100 {
			pool.Put(pool.Get())
		}
	}, "write after Put", `pool "nodes"`, "TestStaleWriteIsCaught")

	var own arena.Arena
	count := arena.New[int](&own)
	own.Reset()
	*count = 1
	wantPanic(t, func() {
		for range 100 {
			arena.New[int](&own)
			own.Reset()
		}
	}, "write after", "given back by Reset")
}

// A recorder is a test that fails without failing the real one.
type recorder struct {
	testing.TB
	cleanups []func()
	errors   string
}

func (r *recorder) Cleanup(f func())               { r.cleanups = append(r.cleanups, f) }
func (r *recorder) Errorf(format string, v ...any) { r.errors += fmt.Sprintf(format, v...) }
func (r *recorder) Error(v ...any)                 { r.errors += fmt.Sprint(v...) }

func TestVerifyCoversArenas(t *testing.T) {
	r := &recorder{TB: t}
	pooltest.Verify(r)
	returned, leaked := arena.Pool{Name: "returned"}, arena.Pool{Name: "leaked"}
	var own arena.Arena
	a := returned.Get()
	tree(a, 12)
	returned.Put(a)
	tree(leaked.Get(), 12)
	tree(&own, 12)
	for _, f := range r.cleanups {
		f()
	}
	if strings.Count(r.errors, "arena.Arena of") != 1 || !strings.Contains(r.errors, `"leaked"`) {
		t.Errorf("want a report of the leaked arena alone, got:\n%s", r.errors)
	}
}
