package repool_test

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/repool/repool"
	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/race"
)

// A subject is one of the pools, as the stress test uses it.
type subject[T any] struct {
	get   func(*rand.Rand) T
	put   func(T)
	mark  func(T) *byte // a byte that is zero in a clean value
	stats func() repool.Stats
	clear func()
}

// stress checks that no value is ever held by two users, and that the statistics
// add up, while collections, sweeps, Clear and GOMAXPROCS all interfere.
func stress[T any](t *testing.T, maxBytes int64, s subject[T]) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	steps := 5_000
	if race.Enabled || check.Enabled {
		steps = 300
	}
	var gets, puts atomic.Uint64
	handOff := make(chan T, 64)
	var users sync.WaitGroup
	for user := range byte(8) {
		users.Go(func() {
			rng := rand.New(rand.NewPCG(3, uint64(user)))
			var held []T
			for range steps {
				for range 1 + rng.IntN(1<<rng.IntN(7)) {
					v := s.get(rng)
					if *s.mark(v) != 0 {
						t.Errorf("got a value that user %d has", *s.mark(v)-1)
						return
					}
					*s.mark(v) = user + 1
					held = append(held, v)
				}
				gets.Add(uint64(len(held)))
				for _, v := range held {
					if *s.mark(v) != user+1 {
						t.Errorf("user %d's value was given to another", user)
						return
					}
					select {
					case handOff <- v:
						v = <-handOff
					default:
					}
					s.put(v)
				}
				puts.Add(uint64(len(held)))
				held = held[:0]
			}
		})
	}

	done := make(chan struct{})
	go func() {
		users.Wait()
		close(done)
	}()
	var last repool.Stats
	for i, running := 0, true; running; i++ {
		select {
		case <-done:
			running = false
		default:
		}
		switch i % 16 {
		case 0:
			runtime.GOMAXPROCS(1 + i/16%7)
		case 5:
			runtime.GC()
		case 11:
			s.clear()
		}
		now := s.stats()
		if now.Gets < last.Gets || now.Hits < last.Hits || now.Puts < last.Puts || maxBytes > 0 && now.IdleBytes > maxBytes {
			t.Errorf("stats went from %+v to %+v", last, now)
		}
		last = now
	}

	eventually(t, "the pool is empty", func() bool { return s.stats().Idle == 0 })
	st := s.stats()
	if wantBalanced(t, st); st.Gets != gets.Load() || st.Puts != puts.Load() || st.Hits == 0 || st.IdleBytes != 0 {
		t.Errorf("after %d Gets and %d Puts: %+v", gets.Load(), puts.Load(), st)
	}
}

func TestStress(t *testing.T) {
	const timeout = 2 * time.Millisecond
	for name, maxBytes := range map[string]int64{"unlimited": 0, "limited": 64 << 10} {
		t.Run("Pool/"+name, func(t *testing.T) {
			p := repool.Pool[*[256]byte]{MaxBytes: maxBytes, IdleTimeout: timeout}
			stress(t, maxBytes, subject[*[256]byte]{
				func(*rand.Rand) *[256]byte { return p.Get() }, p.Put, func(v *[256]byte) *byte { return &v[0] }, p.Stats, p.Clear,
			})
		})
		t.Run("FreeList/"+name, func(t *testing.T) {
			l := repool.FreeList[[]byte]{MaxBytes: maxBytes, IdleTimeout: timeout}
			if maxBytes > 0 {
				l.Size = func(s []byte) int { return cap(s) }
			}
			get := func(*rand.Rand) []byte {
				if s, ok := l.Get(); ok {
					return s
				}
				return make([]byte, 100)
			}
			put := func(s []byte) { s[0] = 0; l.Put(s) }
			stress(t, maxBytes, subject[[]byte]{get, put, func(v []byte) *byte { return &v[0] }, l.Stats, l.Clear})
		})
		t.Run("SlicePool/"+name, func(t *testing.T) {
			p := repool.SlicePool[byte]{MaxBytes: maxBytes, IdleTimeout: timeout}
			stress(t, maxBytes, subject[[]byte]{
				func(rng *rand.Rand) []byte { return p.Get(1 + rng.IntN(700)) }, p.Put, func(v []byte) *byte { return &v[0] }, p.Stats, p.Clear,
			})
		})
		t.Run("BufferPool/"+name, func(t *testing.T) {
			p := repool.BufferPool{MaxBytes: maxBytes, IdleTimeout: timeout}
			get := func(rng *rand.Rand) *bytes.Buffer {
				b := p.Get()
				b.Write(make([]byte, 1+rng.IntN(16)*rng.IntN(16)))
				return b
			}
			stress(t, maxBytes, subject[*bytes.Buffer]{get, p.Put, func(b *bytes.Buffer) *byte { return &b.Bytes()[0] }, p.Stats, p.Clear})
		})
	}
}

func TestConcurrentFirstUse(t *testing.T) {
	for range 50 {
		pool := repool.Pool[*object]{Name: "first use"}
		buffers := repool.BufferPool{Name: "first use"}
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				pool.Put(pool.Get())
				buffers.Put(bytes.NewBuffer(make([]byte, 100<<10)))
			})
		}
		wg.Wait()
		if s := pool.Stats(); s.Gets != 4 || s.Puts != 4 || buffers.Stats().Puts != 4 {
			t.Fatalf("calls were lost: %+v, %+v", s, buffers.Stats())
		}
	}
}
