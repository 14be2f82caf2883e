//go:build race

package repool_test

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/repool/repool"
	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/leak"
	"github.com/repool/repool/internal/race"
)

// inTurn runs first and then second on two goroutines, in an order that the race
// detector cannot see.
func inTurn(first, second func()) {
	done := make(chan struct{})
	go func() {
		first()
		race.Disable()
		close(done)
	}()
	race.Disable()
	<-done
	race.Enable()
	second()
}

var unrelated int

// Each of these programs has a race, which the pool's locks must not hide.
var races = map[string]func(){
	"write after Put": func() {
		var pool repool.Pool[*object]
		inTurn(func() {
			o := pool.Get()
			pool.Put(o)
			o.id = 1
		}, func() {
			pool.Get().id = 2
		})
	},
	"unrelated users": func() {
		pool := repool.SlicePool[byte]{Name: "racy"}
		inTurn(func() {
			unrelated = 1
			pool.Put(pool.Get(10))
		}, func() {
			pool.Put(pool.Get(1000))
			pool.Stats()
			unrelated = 2
		})
	},
	"users of different values": func() {
		var pool repool.BufferPool
		a, b := pool.Get(), pool.Get()
		a.Grow(1 << 20)
		b.Grow(1 << 20)
		inTurn(func() { unrelated = 1; pool.Put(a) }, func() { pool.Put(b); unrelated = 2 })
	},
}

// With the checks, a mere read after Put is a race, with no next user needed.
var checkedRaces = map[string]func(){
	"read of an object": func() {
		pool := repool.Pool[*object]{Dirty: true}
		o := pool.Get()
		inTurn(func() { pool.Put(o) }, func() { unrelated = o.id })
	},
	"read of a slice, while watching for leaks": func() {
		defer leak.Start().Stop()
		pool := repool.SlicePool[int]{Dirty: true}
		s := pool.Get(8)
		inTurn(func() { pool.Put(s) }, func() { pool.Get(1); unrelated = s[5] })
	},
	"read on the same goroutine": func() {
		var pool repool.Pool[*object]
		o := pool.Get()
		pool.Put(o)
		unrelated = o.id
	},
	"read through a pointer to a slice, many Puts later": func() {
		pool := repool.Pool[*[]byte]{New: func() *[]byte { return new([]byte) }, Reset: func(p *[]byte) { *p = (*p)[:0] }}
		p := pool.Get()
		*p = append(*p, "text"...)
		text := *p
		pool.Put(p)
		for range 10 {
			pool.Put(pool.Get())
		}
		unrelated = int(text[1])
	},
	"read of a buffer's storage, in a FreeList": func() {
		var list repool.FreeList[*bytes.Buffer]
		b := bytes.NewBufferString("text")
		text := b.Bytes()
		list.Put(b)
		unrelated = int(text[1])
	},
	"read of a buffer": func() {
		var pool repool.BufferPool
		b := bytes.NewBufferString("text")
		text := b.Bytes()
		inTurn(func() { pool.Put(b) }, func() { unrelated = int(text[1]) })
	},
}

func TestUsersRacesAreReported(t *testing.T) {
	const variable = "REPOOL_RACY_CASE"
	if testing.CoverMode() != "" {
		t.Skip("coverage counters are atomic, which orders the goroutines")
	}
	if check.Enabled {
		delete(races, "write after Put") // the value is held back, so there is no next user
		for name, program := range checkedRaces {
			races[name] = program
		}
	}
	if name := os.Getenv(variable); name != "" {
		races[name]()
		return
	}
	for name := range races {
		cmd := exec.Command(os.Args[0], "-test.run=^TestUsersRacesAreReported$")
		cmd.Env = append(os.Environ(), variable+"="+name, "GOMAXPROCS=1", "GORACE=atexit_sleep_ms=0")
		if out, _ := cmd.CombinedOutput(); strings.Count(string(out), "DATA RACE") != 1 || checkedRaces[name] != nil && !bytes.Contains(out, []byte("repool/internal/check.")) {
			t.Errorf("%s: want one report of a race, got:\n%s", name, out)
		}
	}
}

func TestPutHappensBeforeGet(t *testing.T) {
	oneP(t)
	pool := repool.Pool[*object]{Dirty: true}
	reused := 0
	inTurn(func() {
		for range 200 {
			pool.Put(&object{id: 1})
		}
	}, func() {
		for range 200 {
			reused += pool.Get().id // a race, but for the pool
		}
	})
	if reused != 200 {
		t.Errorf("reused %d values, want 200", reused)
	}
}
