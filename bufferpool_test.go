package repool_test

import (
	"bytes"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/repool/repool"
)

func TestBufferIsEmptyAndKeepsItsStorage(t *testing.T) {
	reusesAtOnce(t)
	var pool repool.BufferPool
	b := pool.Get()
	for range 3 {
		b.WriteString("some text")
		b.Next(2)
		size := b.Cap()
		pool.Put(b)
		if got := pool.Stats().IdleBytes; got != int64(size) {
			t.Errorf("IdleBytes is %d, want %d", got, size)
		}
		if again := pool.Get(); again != b || b.Len() != 0 || b.Available() != size {
			t.Errorf("got length %d and room for %d, want the same buffer, empty", again.Len(), again.Available())
		}
	}
}

func TestSpareCapacityIsZero(t *testing.T) {
	text := bytes.Repeat([]byte("private "), 20<<10)
	for name, finish := range map[string]func(*bytes.Buffer){
		"left full": func(*bytes.Buffer) {},
		"drained":   func(b *bytes.Buffer) { _, _ = b.WriteTo(io.Discard) },
		"truncated": func(b *bytes.Buffer) { b.Truncate(1) },
		"written beyond its length": func(b *bytes.Buffer) {
			b.Reset()
			copy(b.AvailableBuffer()[:b.Available()], text)
		},
	} {
		var pool repool.BufferPool
		for _, size := range []int{20, 5 << 10, len(text), 20} {
			for range 80 {
				b := pool.Get()
				if spare := b.AvailableBuffer()[:b.Available()]; bytes.Count(spare, []byte{0}) != len(spare) {
					t.Fatalf("%s: the spare capacity of a buffer of %d is not zero", name, b.Cap())
				}
				b.Write(text[:size])
				finish(b)
				pool.Put(b)
			}
		}
		if pool.Stats().Hits == 0 {
			t.Errorf("%s: nothing was reused", name)
		}
	}
}

func TestDirtyBuffers(t *testing.T) {
	reusesAtOnce(t)
	pool := repool.BufferPool{Dirty: true}
	for range 3 {
		b := pool.Get()
		b.WriteString("old")
		pool.Put(b)
		if b = pool.Get(); b.Len() != 0 || string(b.AvailableBuffer()[:3]) != "old" {
			t.Errorf("got %q, want an empty buffer with the old bytes beyond", b)
		}
		pool.Put(b)
	}
	both := repool.BufferPool{Dirty: true, Wipe: true} //repool:ignore on purpose
	wantPanic(t, func() { both.Get() }, "BufferPool", "both Dirty and Wipe")
	wantPanic(t, func() { both.Put(new(bytes.Buffer)) }, "both Dirty and Wipe")
}

// Each use of a clean buffer pays for zeroing all of it.
func TestSmallUsesSoonStopPayingForALargeBuffer(t *testing.T) {
	reusesAtOnce(t)
	for _, size := range []int{32 << 10, 4 << 20} {
		pool := repool.BufferPool{IdleTimeout: -1}
		b := pool.Get()
		b.Write(make([]byte, size))
		pool.Put(b)
		large := 0
		for range 1000 {
			b := pool.Get()
			if b.WriteString("small"); b.Cap() >= size {
				large++
			}
			pool.Put(b)
		}
		if large > 8 {
			t.Errorf("%d small uses had the buffer of %d bytes", large, size)
		}
	}
}

func TestOneRoundOfSmallUsesEndsASpike(t *testing.T) {
	movesMegabytes(t)
	buffers := growers(time.Hour)["buffers"]
	buffers.round(slices.Repeat([]int{64 * kib}, 200))
	buffers.round(slices.Repeat([]int{100}, 200))
	if left := buffers.stats().Idle; left > 40 {
		t.Errorf("%d of 200 large buffers are left", left)
	}
}

func TestWipe(t *testing.T) {
	pool := repool.BufferPool{Wipe: true, MaxSize: 100, MaxBytes: 150}
	for _, size := range []int{50, 100, 100, 200} { // kept, kept, over budget, too large
		storage := bytes.Repeat([]byte("s"), size)[:size:size]
		b := bytes.NewBuffer(storage[:size/2])
		b.Next(10)
		if pool.Put(b); bytes.Contains(storage, []byte("s")) { //repool:ignore it looks at the wiping
			t.Errorf("%d bytes were not wiped: %q", size, storage)
		}
	}
	wantStats(t, pool.Stats(), repool.Stats{Puts: 4, Drops: 2, DropsBySize: 1, DropsByBudget: 1, Idle: 2, IdleBytes: 150})
}

// The buffers are lent nearly all the time, so no sweep ever sees them.
func TestSmallUsesDoNotKeepLargeBuffers(t *testing.T) {
	pool := repool.BufferPool{IdleTimeout: 20 * time.Millisecond}
	var held [8]*bytes.Buffer
	for i := range held {
		held[i] = pool.Get()
		held[i].Grow(1 << 20)
	}
	eventually(t, "the large buffers are gone", func() bool {
		size := 0
		for _, b := range held {
			pool.Put(b)
		}
		for i := range held {
			held[i] = pool.Get()
			held[i].WriteString("small")
			size += held[i].Cap()
		}
		return size < 1<<20 && pool.Stats().IdleBytes < 1<<20
	})
}

func TestSteadyLargeUsesHit(t *testing.T) {
	oneP(t) // in checked mode with -race, each Put may move the goroutine to another P
	pool := repool.BufferPool{IdleTimeout: time.Hour}
	payload := make([]byte, 1<<20)
	for range 200 {
		b := pool.Get()
		b.Write(payload)
		_, _ = b.WriteTo(io.Discard)
		pool.Put(b)
	}
	if s := pool.Stats(); s.Hits < 190 {
		t.Errorf("too few hits: %+v", s)
	}
}
