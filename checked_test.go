//go:build repoolcheck

package repool_test

import (
	"bytes"
	"fmt"
	"runtime"
	"testing"

	"github.com/repool/repool"
	"github.com/repool/repool/internal/race"
)

// at returns the position of the line that calls it, after running f.
func at(f func()) string {
	f()
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d\n", file, line)
}

// skipUnderRace is for a test that uses values after their Put on purpose.
func skipUnderRace(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector would report the misuse first")
	}
}

func TestDoublePut(t *testing.T) {
	var (
		objects      = repool.Pool[*object]{Name: "objects"}
		ints, others repool.SlicePool[int]
		small        = repool.SlicePool[int]{MaxSize: 8}
		buffers      repool.BufferPool
	)
	o, s, moved, grown, dropped, b := objects.Get(), ints.Get(100), ints.Get(5), ints.Get(5), small.Get(5), buffers.Get()
	b.WriteString("text")
	storage := b.Bytes()
	for _, tc := range []struct {
		first  string
		second func()
		want   string
	}{
		{at(func() { objects.Put(o) }), func() { objects.Put(o) }, `*repool_test.object of pool "objects"`},
		{at(func() { ints.Put(s) }), func() { ints.Put(s[40:50:60]) }, "[]int of a SlicePool[int]"},
		{at(func() { ints.Put(moved) }), func() { others.Put(moved) }, "first Put"},
		{at(func() { ints.Grow(grown, 50) }), func() { ints.Put(grown) }, "first Grow"},
		{at(func() { buffers.Put(b) }), func() { buffers.Put(b) }, "*bytes.Buffer"},
		{"", func() { buffers.Put(bytes.NewBuffer(storage[2:])) }, "*bytes.Buffer"},
		{"", func() { small.Put(dropped); small.Put(dropped) }, "second Put"},
	} {
		wantPanic(t, tc.second, "double Put", tc.first, tc.want, "TestDoublePut.func")
	}
	for range 200 { // the refused Puts did no harm
		objects.Put(objects.Get())
		ints.Put(ints.Get(100))
		buffers.Put(buffers.Get())
	}
}

func TestWriteAfterPut(t *testing.T) {
	skipUnderRace(t)
	// Each case releases something, and returns where, a late write and a use of the pool.
	for name, misuse := range map[string]func() (string, func(), func()){
		"object": func() (string, func(), func()) {
			p := &repool.Pool[*object]{Dirty: true}
			o := p.Get()
			return at(func() { p.Put(o) }), func() { o.id++ }, func() { p.Put(p.Get()) }
		},
		"slice": func() (string, func(), func()) {
			p := new(repool.SlicePool[byte])
			s := p.Get(1000)
			return at(func() { p.Put(s) }), func() { s[999] = 0 }, func() { p.Get(1000) }
		},
		"slice of pointers": func() (string, func(), func()) {
			p := new(repool.SlicePool[*int])
			s := p.Get(10)
			return at(func() { p.Put(s) }), func() { s[3] = new(int) }, func() { p.Get(10) }
		},
		"slice after Append": func() (string, func(), func()) {
			p := new(repool.SlicePool[byte])
			s := p.Get(8)
			return at(func() { p.Append(s, 1) }), func() { s[0] = 1 }, func() { p.Get(500) }
		},
		"buffer": func() (string, func(), func()) {
			p := new(repool.BufferPool)
			b := p.Get()
			return at(func() { p.Put(b) }), func() { b.WriteString("late") }, func() { p.Put(p.Get()) }
		},
		"buffer's storage": func() (string, func(), func()) {
			p, b := new(repool.BufferPool), bytes.NewBufferString("text")
			text := b.Bytes()
			return at(func() { p.Put(b) }), func() { text[1] = 'x' }, func() { p.Put(p.Get()) }
		},
		"buffer's storage after Grow": func() (string, func(), func()) {
			p := new(repool.BufferPool)
			b := p.Get()
			old := b.AvailableBuffer()
			b.Grow(1000)
			return at(func() { p.Put(b) }), func() { old[:1][0] = 'x' }, func() { p.Put(p.Get()) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			where, write, use := misuse()
			for range 10 {
				use()
			}
			write()
			wantPanic(t, func() {
				for range 100 {
					use()
				}
			}, "write after Put", where)
			use()
		})
	}
}

func TestWriteAfterTheHoldIsCaughtAtGet(t *testing.T) {
	skipUnderRace(t)
	var pool repool.SlicePool[byte]
	s := pool.Get(10)
	where := at(func() { pool.Put(s) })
	for range 100 {
		pool.Put(pool.Get(1000))
	}
	s[2] = 7
	wantPanic(t, func() { pool.Get(10) }, "byte 2 of 10 became 0x07", where)
}

func TestReleasedBytesArePoisoned(t *testing.T) {
	skipUnderRace(t)
	var slices repool.SlicePool[byte]
	var buffers repool.BufferPool
	s, b := append(slices.Get(3)[:0], "abc"...), bytes.NewBufferString("abc")
	text := b.Bytes()
	slices.Put(s)
	buffers.Put(b)
	if want := "\xdb\xdb\xdb"; string(s) != want || string(text) != want {
		t.Errorf("read %q and %q after Put, want poison", s, text)
	}
}

func TestCorrectProgramsAreLeftAlone(t *testing.T) {
	var slices repool.SlicePool[byte]
	var buffers repool.BufferPool
	var empties repool.Pool[*struct{}]
	for range 300 {
		whole := make([]byte, 64) // neighbours, and addresses that get reused
		slices.Put(whole[:32:32])
		slices.Put(whole[32:])
		slices.Clear()
		empties.Put(new(struct{}))

		b := buffers.Get()
		b.WriteString("mine")
		taken := b.Bytes()
		*b = bytes.Buffer{} // the storage is the caller's now
		if buffers.Put(b); string(taken) != "mine" {
			t.Fatalf("storage that was taken out became %q", taken)
		}
		buffers.Put(bytes.NewBufferString("foreign"))

		for _, frontFirst := range []bool{true, false} {
			front, back := buffers.Get(), buffers.Get()
			front.WriteString("kept")
			back.Grow(front.Cap() + 1)
			*front, *back = *back, *front
			if frontFirst {
				buffers.Put(front)
			}
			if back.String() != "kept" {
				t.Fatalf("storage that was swapped became %q", back)
			}
			if buffers.Put(back); !frontFirst {
				buffers.Put(front)
			}
		}
		buffers.Clear()
	}
}

func TestStorageBehindAPointer(t *testing.T) {
	keeps := repool.Pool[*[]byte]{New: func() *[]byte { return &[]byte{'t', 'e', 'x', 't'} }, Dirty: true}
	for range 200 {
		p := keeps.Get()
		if string(*p) != "text" {
			t.Fatalf("a Dirty pool's contents became %q", *p)
		}
		keeps.Put(p)
	}
	first := []byte("text")
	second := first
	keeps.Put(&first)
	wantPanic(t, func() { keeps.Put(&second) }, "double Put")

	detaches := repool.Pool[*[]byte]{Reset: func(p *[]byte) { *p = nil }}
	mine := []byte("mine")
	for range 200 {
		p := detaches.Get()
		*p = mine
		detaches.Put(p)
		mine[0]++
	}
}

func TestUncheckedPoolsAreLeftAlone(t *testing.T) {
	oneP(t)
	pool, list := repool.Pool[*object]{Dirty: true, Unchecked: true}, repool.FreeList[*object]{Unchecked: true}
	a, b := new(object), new(object)
	pool.Put(a)
	list.Put(b)
	a.id, b.id = 1, 2
	if got, _ := list.Get(); pool.Get() != a || got != b {
		t.Error("the values were held back")
	}
	var checked repool.FreeList[*object]
	checked.Put(a)
	wantPanic(t, func() { checked.Put(a) }, "double Put", "of a FreeList[*repool_test.object]")
}

func TestHoldBackIsLimitedInBytes(t *testing.T) {
	pool := repool.SlicePool[byte]{Dirty: true}
	for range 50 {
		pool.Put(pool.Get(1 << 20))
	}
	if s := pool.Stats(); s.IdleBytes > 5<<20 {
		t.Errorf("holds too much: %+v", s)
	}
}
