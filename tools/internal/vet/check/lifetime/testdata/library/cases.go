// Package library has values that pass through the standard library.
package library

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

var pages = sync.Pool{New: func() any { return new([64]byte) }}

func take() *[64]byte { return pages.Get().(*[64]byte) }

func ScannersBuffer(r io.Reader) ([]byte, string) {
	p := take()
	defer pages.Put(p)
	s := bufio.NewScanner(r)
	s.Buffer(p[:], 64)
	s.Scan()
	return s.Bytes(), s.Text() // want escape
}

func Grown(n int) []byte {
	p := take()
	defer pages.Put(p)
	return slices.Grow(p[:0], n) // want escape
}

var numbers = sync.Pool{New: func() any { return new(big.Int) }}

func ReturnsItsReceiver(a, b *big.Int) *big.Int {
	z := numbers.Get().(*big.Int)
	defer numbers.Put(z)
	return z.Add(a, b) // want escape
}

func CopyOfARequest(ctx context.Context, c *http.Client) {
	p := take()
	defer pages.Put(p)
	req, _ := http.NewRequest("PUT", "/", bytes.NewReader(p[:0])) // want escape
	c.Do(req.WithContext(ctx))
}

func BodySetLater(c *http.Client) {
	p := take()
	defer pages.Put(p)
	req := new(http.Request)
	req.Body = io.NopCloser(bytes.NewReader(p[:0])) // want escape
	c.Do(req)
}

func GivesUpOnATimer(t *time.Timer) {
	p := take()
	defer pages.Put(p)
	go clear(p[:]) // want escape
	<-t.C
}

func ReadBackFromAMap(index map[string][]byte, w io.Writer) {
	p := take()
	var kept [][]byte
	kept = append(kept, p[:0]) // want escape
	pages.Put(p)
	fmt.Fprint(w, kept)
}

// The rest is correct.

func TakenOutAgain(m *sync.Map) {
	p := take()
	m.Store(1, p[:])
	m.Delete(1)
	pages.Put(p)
}

func HandToHand(slot *atomic.Pointer[[64]byte]) {
	p := take()
	if !slot.CompareAndSwap(nil, p) {
		pages.Put(p)
	}
}

func ClosingAReaderTouchesNothing() {
	p := take()
	r := io.NopCloser(bytes.NewReader(p[:0]))
	pages.Put(p)
	r.Close()
}

func NotWrapped() error {
	p := take()
	defer pages.Put(p)
	return fmt.Errorf("bad page %v", p[:0])
}

type reader struct{ data []byte }

func (r *reader) Reset(data []byte) { r.data = data }

func ConnectedAnewEachTime(r *reader) {
	p := take()
	defer pages.Put(p)
	r.Reset(p[:0])
}

func ToldToStop(mu *sync.Mutex, stopped *bool) {
	p := take()
	go func() {
		mu.Lock()
		defer mu.Unlock()
		if !*stopped {
			p[0] = 1
		}
	}()
	mu.Lock()
	*stopped = true
	mu.Unlock()
	pages.Put(p)
}

func WaitedForByUnknownCode(await func(chan bool)) {
	p := take()
	defer pages.Put(p)
	done := make(chan bool)
	go func() { p[0], _ = 1, 0; close(done) }()
	await(done)
}

func await(done chan bool, needed bool) {
	if needed {
		<-done
	}
}

func CalleeKnowsWhenToWait(needed bool) {
	p := take()
	defer pages.Put(p)
	done := make(chan bool)
	go func() { p[0] = 1; close(done) }()
	await(done, needed)
}

func TakesASemaphore() {
	p := take()
	defer pages.Put(p)
	busy := make(chan bool, 1)
	busy <- true
	go func() { p[0] = 1; <-busy }()
	busy <- true
}

func GoroutineWaitsBeforeItPuts() {
	p := take()
	done := make(chan bool)
	go func() { <-done; pages.Put(p) }()
	p[0] = 1
	close(done)
}

func OnlyTheContextsEnd(ctx context.Context) error {
	p := take()
	ctx = context.WithValue(ctx, 1, p)
	pages.Put(p)
	<-ctx.Done()
	return ctx.Err()
}
