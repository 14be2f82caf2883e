package experiments

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"runtime"
	"runtime/metrics"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/repool/repool"
)

// A catalog is the data that a service keeps, and its collector must trace.
type catalog []*product

type product struct {
	id   int
	text string
}

func newCatalog() catalog {
	c := make(catalog, 50_000)
	for i := range c {
		c[i] = &product{i, fmt.Sprintf("%0100d", i)}
	}
	return c
}

// render writes a page of 40 products, about 5 KB, and returns its checksum.
func (c catalog) render(buf *bytes.Buffer, page int) uint32 {
	for i := range 40 {
		p := c[(page*40+i)%len(c)]
		buf.WriteString(`{"id":`)
		buf.Write(strconv.AppendInt(buf.AvailableBuffer(), int64(p.id), 10))
		buf.WriteString(`,"text":"`)
		buf.WriteString(p.text)
		buf.WriteString("\"}\n")
	}
	return crc32.ChecksumIEEE(buf.Bytes())
}

// A service under load, without the network: one operation is 5,000 requests,
// from one client a core.
func BenchmarkService(b *testing.B) {
	fmt.Println("Unit collections/op better=lower")
	c := newCatalog()
	b.Run("NoPool", func(b *testing.B) {
		load(b, func(page int) { c.render(new(bytes.Buffer), page) })
	})
	textbook := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	b.Run("SyncPool", func(b *testing.B) {
		load(b, func(page int) {
			buf := textbook.Get().(*bytes.Buffer)
			c.render(buf, page)
			buf.Reset()
			clear(buf.AvailableBuffer()[:buf.Cap()])
			textbook.Put(buf) //repool:ignore the textbook form has no cap
		})
	})
	var pool repool.BufferPool
	b.Run("Repool", func(b *testing.B) {
		load(b, func(page int) {
			buf := pool.Get()
			c.render(buf, page)
			pool.Put(buf)
		})
	})
}

// load serves the requests, and reports what the clients and the collector saw.
func load(b *testing.B, serve func(page int)) {
	const requests = 5000
	clients := runtime.GOMAXPROCS(0)
	waited, peak := make([]time.Duration, clients), make([]uint64, clients) // each client writes its own
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		var wg sync.WaitGroup
		for client := range clients {
			wg.Go(func() {
				heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
				var total time.Duration
				for n, page := 0, client; page < requests; n, page = n+1, page+clients {
					start := time.Now()
					serve(page)
					total += time.Since(start)
					if n%100 == 0 {
						metrics.Read(heap)
						peak[client] = max(peak[client], heap[0].Value.Uint64())
					}
				}
				waited[client] += total
			})
		}
		wg.Wait()
	}
	runtime.ReadMemStats(&after)

	var total time.Duration
	for _, d := range waited {
		total += d
	}
	n := float64(b.N)
	b.ReportMetric(n*requests/b.Elapsed().Seconds(), "requests/s")
	b.ReportMetric(float64(total)/(n*requests), "ns/request")
	b.ReportMetric(float64(after.NumGC-before.NumGC)/n, "collections/op")
	b.ReportMetric(float64(after.PauseTotalNs-before.PauseTotalNs)/n, "pause-ns/op")
	b.ReportMetric(float64(slices.Max(peak)), "peak-heap-B")
}
