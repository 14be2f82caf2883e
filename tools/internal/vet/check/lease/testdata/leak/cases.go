package leak

import (
	"context"
	"errors"
	"io"
	"log"
	"net"

	"github.com/repool/repool/resource"
)

type (
	pool  = resource.Pool[net.Conn]
	lease = resource.Lease[net.Conn]
)

func Never(ctx context.Context, p *pool) error {
	l, err := p.Acquire(ctx) // want leak
	if err != nil {
		return err
	}
	_, err = l.Value().Write(nil)
	return err
}

func ErrorPath(ctx context.Context, p *pool) error {
	l, err := p.Acquire(ctx) // want leak
	if err != nil {
		return err
	}
	if _, err := l.Value().Write(nil); err != nil {
		return err
	}
	l.Release()
	return nil
}

func Dropped(p *pool) bool {
	_, ok := p.TryAcquire() // want leak
	return ok
}

func Continue(ctx context.Context, p *pool) {
	for {
		l, err := p.Acquire(ctx) // want leak
		if err != nil {
			continue
		}
		if _, err := l.Value().Write(nil); err != nil {
			continue
		}
		l.Release()
	}
}

func Overwritten(ctx context.Context, p *pool) {
	l, _ := p.Acquire(ctx) // want leak
	if _, err := l.Value().Write(nil); err != nil {
		l, _ = p.Acquire(ctx)
	}
	l.Release()
}

func SecondFails(ctx context.Context, p *pool) error {
	a, err := p.Acquire(ctx) // want leak
	if err != nil {
		return err
	}
	b, err := p.Acquire(ctx)
	if err != nil {
		return err
	}
	defer a.Release()
	defer b.Release()
	_, err = io.Copy(a.Value(), b.Value())
	return err
}

func OnlyTheValue(ctx context.Context, p *pool) (net.Conn, error) {
	l, err := p.Acquire(ctx) // want leak
	if err != nil {
		return nil, err
	}
	return l.Value(), nil
}

type client struct{ l lease }

func dial(ctx context.Context, p *pool) (*client, error) {
	l, err := p.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	return &client{l}, nil
}

func (c *client) close() { c.l.Release() }

func ping(l lease) error {
	_, err := l.Value().Write(nil)
	return err
}

func Wrapped(ctx context.Context, p *pool) error {
	c, err := dial(ctx, p) // want leak
	if err != nil {
		return err
	}
	if err := ping(c.l); err != nil {
		return err
	}
	c.close()
	return nil
}

func GoroutineOnlyUses(ctx context.Context, p *pool) {
	go func() {
		l, err := p.Acquire(ctx) // want leak
		if err == nil {
			ping(l)
		}
	}()
}

func ValueAfterRelease(ctx context.Context, p *pool) {
	l, _ := p.Acquire(ctx)
	l.Release()
	l.Value().Write(nil) // want use-after-put
}

func ResourceAfterRelease(ctx context.Context, p *pool) {
	l, _ := p.Acquire(ctx)
	conn := l.Value()
	l.Release()
	conn.Write(nil) // want use-after-put
}

func ResourceReturned(ctx context.Context, p *pool) (net.Conn, error) {
	l, err := p.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer l.Release()
	return l.Value(), nil // want escape
}

func OutOfDo(ctx context.Context, p *pool) (kept net.Conn) {
	p.Do(ctx, func(c net.Conn) error {
		kept = c // want escape
		return nil
	})
	return kept
}

// The rest is correct.

func EndedTwice(ctx context.Context, p *pool) error {
	l, err := p.Acquire(ctx)
	if err != nil {
		return err
	}
	defer l.Release()
	if err := ping(l); err != nil {
		l.Discard()
		return err
	}
	return nil
}

func Hijacked(ctx context.Context, p *pool) (net.Conn, error) {
	l, err := p.Acquire(ctx)
	if errors.Is(err, context.Canceled) {
		return nil, nil
	} else if err == io.EOF || err != nil {
		return nil, err
	}
	defer l.Release()
	return l.Hijack(), nil
}

func Tried(ctx context.Context, p *pool) (err error) {
	l, ok := p.TryAcquire()
	if !ok {
		if l, err = p.Acquire(ctx); err != nil {
			return err
		}
	}
	defer func() {
		if err != nil {
			l.Discard()
		} else {
			l.Release()
		}
	}()
	return ping(l)
}

func HandedOn(ctx context.Context, p *pool, c *client, ch chan<- lease, later func(func())) (lease, func()) {
	c.l, _ = p.Acquire(ctx)
	sent, _ := p.Acquire(ctx)
	ch <- sent
	spawned, _ := p.Acquire(ctx)
	go func() { spawned.Release() }()
	given, _ := p.Acquire(ctx)
	later(given.Release)
	cancelled, _ := p.Acquire(ctx)
	context.AfterFunc(ctx, cancelled.Release)
	returned, _ := p.Acquire(ctx)
	bound, _ := p.Acquire(ctx)
	return returned, bound.Release
}

func Collected(ctx context.Context, p *pool, n int) {
	var all []lease
	for range n {
		l, err := p.Acquire(ctx)
		if err != nil {
			break
		}
		all = append(all, l)
	}
	for _, l := range all {
		l.Release()
	}
}

func Exits(ctx context.Context, p *pool) {
	l, err := p.Acquire(ctx)
	if err != nil {
		panic(err)
	}
	if ping(l) != nil {
		log.Fatal("no reply")
	}
	l.Release()
}

func Number(ctx context.Context, p *resource.Pool[int]) int {
	l, _ := p.Acquire(ctx)
	defer l.Release()
	return l.Value()
}

func InGoroutine(ctx context.Context, p *pool) error {
	l, err := p.Acquire(ctx) // want leak
	if err != nil {
		return err
	}
	go func() {
		if _, err := l.Value().Write(nil); err != nil {
			return
		}
		l.Release()
	}()
	return nil
}

func OnlyLogged(ctx context.Context, p *pool) {
	if l, err := p.Acquire(ctx); err == nil { // want leak
		log.Println(l)
	}
}

func ListDropped(ctx context.Context, p *pool) error {
	var all []lease
	for range 3 {
		l, err := p.Acquire(ctx) // want leak
		if err != nil {
			return err
		}
		all = append(all, l)
	}
	for _, l := range all {
		l.Release()
	}
	return nil
}

func ListEnded(ctx context.Context, p *pool) error {
	var all []lease
	defer func() {
		for _, l := range all {
			l.Release()
		}
	}()
	for range 3 {
		l, err := p.Acquire(ctx)
		if err != nil {
			return err
		}
		all = append(all, l)
	}
	return nil
}

func ListReturned(ctx context.Context, p *pool, n int) (all []lease, err error) {
	for range n {
		l, err := p.Acquire(ctx)
		if err != nil {
			return all, err
		}
		all = append(all, l)
	}
	return all, nil
}

func ListUndone(ctx context.Context, p *pool, n int) ([]lease, error) {
	all := make([]lease, 0, n)
	for range n {
		l, err := p.Acquire(ctx)
		if err != nil {
			for i := range all {
				all[i].Release()
			}
			return nil, err
		}
		all = append(all, l)
	}
	return all, nil
}

func endAll(all ...lease) {
	for _, l := range all {
		l.Release()
	}
}

func Variadic(ctx context.Context, p *pool, unknown func(...lease)) {
	if l, err := p.Acquire(ctx); err == nil {
		endAll(l)
	}
	if l, err := p.Acquire(ctx); err == nil {
		unknown(l)
	}
}
