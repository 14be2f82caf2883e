package repool_test

import (
	"bytes"
	"io"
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
