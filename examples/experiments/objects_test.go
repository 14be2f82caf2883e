package experiments

import (
	"encoding/json"
	"sync"
	"testing"

	"github.com/repool/repool"
)

var (
	never bool
	sink  any
)

// escape makes v outlive its function, as far as the compiler can tell. Without
// it an unpooled value would sit on the stack, and there would be nothing to save.
func escape[T any](v T) {
	if never {
		sink = v
	}
}

// A requestContext is what a server keeps for the length of one request.
type requestContext struct {
	id      int
	payload []byte
}

func newContext() *requestContext { return &requestContext{payload: make([]byte, 0, 1024)} }

func (c *requestContext) reset() { c.id, c.payload = 0, c.payload[:0] }

func (c *requestContext) handle() {
	c.id++
	c.payload = append(c.payload, "GET /orders/42"...)
	escape(c)
}

// A request context with a 1 KiB payload, from many goroutines.
func BenchmarkContext(b *testing.B) {
	b.Run("NoPool", unpooledContexts)
	textbook := sync.Pool{New: func() any { return newContext() }}
	b.Run("SyncPool", func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				c := textbook.Get().(*requestContext)
				c.handle()
				c.reset()
				textbook.Put(c)
			}
		})
	})
	pool := repool.Pool[*requestContext]{New: newContext, Reset: (*requestContext).reset}
	b.Run("Repool", func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				c := pool.Get()
				c.handle()
				pool.Put(c)
			}
		})
	})
}

func unpooledContexts(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			newContext().handle()
		}
	})
}

// The usual mistake: the context is pooled, but gets a new payload each time.
func BenchmarkFreshPayload(b *testing.B) {
	b.Run("NoPool", unpooledContexts)
	textbook := sync.Pool{New: func() any { return new(requestContext) }}
	b.Run("SyncPool", func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				c := textbook.Get().(*requestContext)
				c.payload = make([]byte, 0, 1024) //repool:ignore the mistake that this experiment shows
				c.handle()
				*c = requestContext{}
				textbook.Put(c)
			}
		})
	})
	var pool repool.Pool[*requestContext]
	b.Run("Repool", func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				c := pool.Get()
				c.payload = make([]byte, 0, 1024) //repool:ignore the mistake that this experiment shows
				c.handle()
				pool.Put(c)
			}
		})
	})
}

type profile struct {
	Name   string
	Age    int32
	Remark [1024]byte
}

// json.Unmarshal into a struct with a 1 KiB array.
func BenchmarkUnmarshal(b *testing.B) {
	document := []byte(`{"Name":"gopher","Age":16}`)
	decode := func(b *testing.B, p *profile) {
		if err := json.Unmarshal(document, p); err != nil {
			b.Fatal(err)
		}
	}
	b.Run("NoPool", func(b *testing.B) {
		for b.Loop() {
			decode(b, new(profile))
		}
	})
	textbook := sync.Pool{New: func() any { return new(profile) }}
	b.Run("SyncPool", func(b *testing.B) {
		for b.Loop() {
			p := textbook.Get().(*profile)
			decode(b, p)
			*p = profile{}
			textbook.Put(p)
		}
	})
	var pool repool.Pool[*profile]
	b.Run("Repool", func(b *testing.B) {
		for b.Loop() {
			p := pool.Get()
			decode(b, p)
			pool.Put(p)
		}
	})
}

type table struct{ cells [1024]int }

func (t *table) use() {
	t.cells[0] = 42
	escape(t)
}

func unpooledTables(b *testing.B) {
	for b.Loop() {
		new(table).use()
	}
}

// A struct of 1,024 ints that keeps the last user's data, as it is usually quoted.
func BenchmarkDirtyStruct(b *testing.B) {
	b.Run("NoPool", unpooledTables)
	textbook := sync.Pool{New: func() any { return new(table) }}
	b.Run("SyncPool", func(b *testing.B) {
		for b.Loop() {
			t := textbook.Get().(*table)
			t.use()
			textbook.Put(t)
		}
	})
	pool := repool.Pool[*table]{Dirty: true}
	b.Run("Repool", func(b *testing.B) {
		for b.Loop() {
			t := pool.Get()
			t.use()
			pool.Put(t)
		}
	})
}

// The same struct, zeroed as a new one is.
func BenchmarkCleanStruct(b *testing.B) {
	b.Run("NoPool", unpooledTables)
	textbook := sync.Pool{New: func() any { return new(table) }}
	b.Run("SyncPool", func(b *testing.B) {
		for b.Loop() {
			t := textbook.Get().(*table)
			t.use()
			*t = table{}
			textbook.Put(t)
		}
	})
	var pool repool.Pool[*table]
	b.Run("Repool", func(b *testing.B) {
		for b.Loop() {
			t := pool.Get()
			t.use()
			pool.Put(t)
		}
	})
}
