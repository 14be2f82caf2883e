package pagecheck

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/repool/repool/poolstats"
	"github.com/repool/repool/resource"
	"github.com/repool/repool/tools/browsertest"
	"github.com/repool/repool/workers"
)

// A site serves the page, away from its usual path and behind a token.
type site struct {
	tab
	url  string
	down atomic.Bool
}

func TestPage(t *testing.T) {
	s, handler := new(site), poolstats.Handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.down.Load() || r.URL.Query().Get("token") != "t" {
			http.Error(w, "unavailable", http.StatusServiceUnavailable)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL + "/admin/pools?token=t"
	s.tab = tab{browsertest.Start(t)}

	t.Run("pools come and go", s.comeAndGo)
	t.Run("figures", s.figures)
	t.Run("warnings", s.warnings)
	t.Run("names stay text", s.names)
	t.Run("many pools", s.many)
	t.Run("outage and pause", s.outage)
}

var runs atomic.Int64

// unique keeps a repeated test from finding the totals of its last run.
func unique(name string) string { return fmt.Sprint(name, "-", runs.Add(1)) }

func (s *site) comeAndGo(t *testing.T) {
	s.load(t, s.url)
	s.expect(t, texts("#note")+".startsWith('No pool is listed')", "true")
	s.expect(t, texts("h2"), "Garbage collector")

	pool, err := resource.New(resource.Config[int]{Name: "cache", Max: 3, Open: func(context.Context) (int, error) { return 0, nil }})
	check(t, err)
	lease, err := pool.Acquire(t.Context())
	check(t, err)
	s.await(t, texts("#resource h3, #resource .figure:nth-child(2) :is(.value, .detail), #note"), "cache|1|limit 3, 0 idle")
	lease.Release()
	check(t, pool.Close())
	s.await(t, texts("h2"), "Garbage collector")
}

func (s *site) figures(t *testing.T) {
	// Each report finds the same shares, however long after the last it comes.
	var m, r uint64
	defer poolstats.RegisterMemory(unique("replies"), func() poolstats.MemoryStats {
		m += 1000
		return poolstats.MemoryStats{Gets: m, Hits: m * 3 / 4, Puts: m, Idle: 12, IdleBytes: 3 << 19}
	})()
	defer poolstats.RegisterResource(unique("orders"), func() poolstats.ResourceStats {
		r += 10
		return poolstats.ResourceStats{
			Max: 8, InUse: 5, Acquires: r, Opens: r / 10, Waits: r,
			WaitTime: time.Duration(r) * 2500 * time.Microsecond, OldestLease: 1500 * time.Millisecond,
			ClosedIdle: 1, ClosedOld: 2, Discards: 3, PingErrors: 4,
		}
	})()
	s.load(t, s.url)
	s.await(t, texts("#memory .figure:nth-child(odd) .value"), "75%|1.5 MiB|0/s")
	s.expect(t, texts("#memory .figure:nth-child(odd) .detail"), "75% overall|12 idle|0 in all")
	s.expect(t, texts("#resource .figure:not(:nth-child(3)) .value"), "90%|5|2.5 ms|1.5 s|0/s")
	s.expect(t, texts("#resource .figure:last-child .detail"), "1 idle, 2 old, 3 broken, 4 by Ping")
	s.expect(t, texts("#summary"), "2 pools, 1.5 MiB held, none with warnings")
	s.expect(t, `/NaN|undefined|Infinity/.test(document.querySelector("main").innerHTML)`, "false")
	// The hit rate's chart is a line a quarter of the way down its 20 units.
	s.await(t, `(box => box.width > 0 && box.y)(document.querySelector("#memory .line").getBBox())`, "5")
}

func (s *site) warnings(t *testing.T) {
	sound, oversize := unique("replies"), unique("uploads")
	var m, u uint64
	defer poolstats.RegisterMemory(sound, func() poolstats.MemoryStats {
		m += 40_000 + m%7*3001
		return poolstats.MemoryStats{Gets: m, Hits: m - m/200, Puts: m, Idle: 64, IdleBytes: 1<<20 + int64(m%11)<<16}
	})()
	defer poolstats.RegisterMemory(oversize, func() poolstats.MemoryStats {
		u += 2000
		return poolstats.MemoryStats{Gets: u, Puts: u, Drops: u, DropsBySize: u}
	})()
	defer poolstats.RegisterResource("orders", func() poolstats.ResourceStats {
		return poolstats.ResourceStats{Max: 8, Open: 4, Idle: 3, InUse: 1, Acquires: 52_000, Opens: 4, OldestLease: 7 * time.Minute}
	})()
	pool, err := workers.New(workers.Config{Name: "thumbnails", Max: 1, Queue: 2})
	check(t, err)
	defer pool.Close()
	finish := make(chan struct{})
	defer close(finish)
	for range 3 {
		check(t, pool.Go(func() { <-finish }))
	}

	s.load(t, s.url)
	s.expect(t, texts(".warnings li")+".split('|').map(text => text.split(' ').slice(0, 4).join(' ').replace(/\\d+/g, 'N')).join('|')",
		"This pool never hits:|N of N values|The queue is full,|A lease has been")
	s.await(t, `document.querySelector("#memory .line").getBBox().width > 0`, "true")

	const brightness = `getComputedStyle(%s).%s.match(/\d+/)[0] > 128`
	for scheme, want := range map[string]string{"light": "true,false", "dark": "false,true"} {
		s.For(t).SetDark(scheme == "dark")
		s.expect(t, "["+fmt.Sprintf(brightness, `document.querySelector("article")`, "backgroundColor")+","+
			fmt.Sprintf(brightness, `document.querySelector(".value")`, "color")+"]", want)
		s.For(t).Screenshot("pools-" + scheme)
	}
	s.For(t).Resize(380, 900)
	s.For(t).SetDark(false)
	s.expect(t, "document.documentElement.scrollWidth <= innerWidth", "true")
	s.For(t).Screenshot("pools-narrow")

	s.For(t).Click("#troubled")
	s.expect(t, texts("#memory h3"), oversize)
}

func (s *site) names(t *testing.T) {
	const markup = `</script><img src=x><!-- &amp; "é" `
	first, later := markup+strings.Repeat("w", 300), "__proto__"
	failing := func() poolstats.ResourceStats {
		return poolstats.ResourceStats{OpenErrors: 1, LastOpenError: errors.New(markup)}
	}
	defer poolstats.RegisterResource(first, failing)()
	s.load(t, s.url)
	s.expect(t, texts("#resource h3"), first)
	defer poolstats.RegisterResource(later, failing)()
	s.await(t, texts("#resource h3"), first+"|"+later)
	s.expect(t, texts(".warnings li")+".split('The last error: ').at(-1)", markup)
	s.expect(t, "[document.images.length, document.documentElement.scrollWidth <= innerWidth]", "0,true")
}

func (s *site) many(t *testing.T) {
	for i := range 1000 {
		defer poolstats.RegisterWorkers(fmt.Sprintf("Shard %03d", i), func() poolstats.WorkerStats {
			return poolstats.WorkerStats{Blocked: i / 999}
		})()
	}
	s.load(t, s.url)
	s.expect(t, texts("#note")+".split('.')[0]", "Showing 200 of 1000 pools")
	s.expect(t, texts(".troubled h3"), "Shard 999")
	s.For(t).Type("#filter", "D 777")
	s.expect(t, texts("#workers h3, #note"), "Shard 777")
}

func (s *site) outage(t *testing.T) {
	var running atomic.Int32
	defer poolstats.RegisterWorkers("mail", func() poolstats.WorkerStats { return poolstats.WorkerStats{Running: int(running.Load())} })()
	shown := texts("#workers .figure:first-child .value")
	s.load(t, s.url)

	s.down.Store(true)
	s.await(t, texts("#offline")+".includes('status 503')", "true")
	s.expect(t, shown, "0")
	running.Store(1)
	s.down.Store(false)
	s.await(t, shown, "1")
	s.expect(t, texts("#offline"), "")

	// The page sets a timer after each turn, whether or not it asked for a report.
	s.For(t).Click("#pause")
	running.Store(2)
	s.eval(t, "(later => { window.turns = 0; setTimeout = (f, ms) => (turns++, later(f, ms)) })(setTimeout)")
	s.await(t, "turns >= 2", "true")
	s.expect(t, shown, "1")
	s.For(t).Click("#pause")
	s.await(t, shown, "2")
}
