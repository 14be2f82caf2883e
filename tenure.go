package repool

import (
	"bytes"
	"maps"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
	"weak"

	"github.com/repool/repool/internal/race"
	"github.com/repool/repool/internal/upkeep"
)

// largeBuffer is the capacity above which a buffer's time in a pool is limited.
const largeBuffer = 64 << 10

// A tenure limits how long a BufferPool goes on reusing each large buffer.
//
// Small uses keep such a buffer from ever being idle, and its Len at Put does not
// tell them from large ones, since reading drains it. So it is dropped on a
// schedule, and grows again if it was needed. It may be lent whenever the pool
// sweeps, which is why Put has to recognize it.
type tenure struct {
	limit time.Duration // negative: none. Never changes

	// vetted has a mark for buffers that were found within their term since the
	// last sweep, so that a busy one skips the clock and the lock. Two buffers
	// that share an entry only cost each other that saving.
	vetted [512]atomic.Uint32

	mu      sync.Mutex // guards the rest
	terms   map[weak.Pointer[bytes.Buffer]]term
	purgeAt int // the size of terms at which collected buffers are removed
}

// A term is the time since a buffer last grew.
type term struct {
	began time.Time
	size  int
}

//go:norace
func newTenure(limit time.Duration) (t *tenure) {
	race.Apart(func() { t = &tenure{limit: limit, terms: make(map[weak.Pointer[bytes.Buffer]]term)} })
	return t
}

// over reports whether b, of capacity size, has served its term. It looks once
// for each value of sweeps.
//
//go:norace
func (t *tenure) over(b *bytes.Buffer, size int, sweeps uint32) bool {
	const golden = 0x9e3779b97f4a7c15
	hash := (uint64(uintptr(unsafe.Pointer(b))) + uint64(size)) * golden
	entry, mark := &t.vetted[hash>>55], uint32(hash>>23)+sweeps
	race.Disable()
	vetted := entry.Load() == mark
	race.Enable()
	if vetted || t.limit < 0 {
		return false
	}

	now, ok := upkeep.Now()
	if !ok {
		return false
	}
	var over bool
	if race.Apart(func() { over = t.overAt(now, weak.Make(b), size) }); !over {
		race.Disable()
		entry.Store(mark)
		race.Enable()
	}
	return over
}

func (t *tenure) overAt(now time.Time, b weak.Pointer[bytes.Buffer], size int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if current, ok := t.terms[b]; ok && size <= current.size {
		return now.Sub(current.began) >= t.limit
	}
	if len(t.terms) >= t.purgeAt {
		maps.DeleteFunc(t.terms, func(b weak.Pointer[bytes.Buffer], _ term) bool { return b.Value() == nil })
		t.purgeAt = 2*len(t.terms) + 16
	}
	t.terms[b] = term{now, size}
	return false
}
