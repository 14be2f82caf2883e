package repoolprom_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/repool/repool"
	repoolprom "github.com/repool/repool/contrib/prometheus"
	"github.com/repool/repool/poolstats"
	"github.com/repool/repool/workers"
)

var names atomic.Int64

// newName returns a name that no earlier test has left totals under.
func newName() string { return fmt.Sprint("pool ", names.Add(1), ".") }

func newRegistry() *prometheus.Registry {
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(repoolprom.NewCollector())
	return registry
}

// scrape returns a pool's series by metric, after a trip through the text format.
func scrape(t *testing.T, registry *prometheus.Registry, pool string) map[string]float64 {
	t.Helper()
	reply := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/", nil))
	if reply.Code != http.StatusOK {
		t.Errorf("status %d: %s", reply.Code, reply.Body)
	}
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(reply.Body)
	if err != nil {
		t.Error(err)
	}
	series := map[string]float64{}
	for name, family := range families {
		for _, m := range family.GetMetric() {
			if label := m.GetLabel()[0]; label.GetName() == "pool" && label.GetValue() == pool {
				series[name] = m.GetCounter().GetValue() + m.GetGauge().GetValue()
			}
		}
	}
	return series
}

// registerEachKind lists a pool of each kind in which no two figures are equal.
func registerEachKind(t *testing.T, name string) {
	t.Cleanup(poolstats.RegisterMemory(name, func() poolstats.MemoryStats {
		return poolstats.MemoryStats{Gets: 1, Hits: 2, Puts: 3, Drops: 4, DropsBySize: 5, DropsByBudget: 6, Expired: 7, Idle: 8, IdleBytes: 9}
	}))
	t.Cleanup(poolstats.RegisterWorkers(name, func() poolstats.WorkerStats {
		return poolstats.WorkerStats{Max: 11, QueueLimit: 12, Workers: 13, Running: 14, Queued: 15, Blocked: 16, Completed: 17, Rejected: 18, Panics: 19}
	}))
	t.Cleanup(poolstats.RegisterResource(name, func() poolstats.ResourceStats {
		return poolstats.ResourceStats{
			Max: 21, MinIdle: 22, Open: 23, Idle: 24, InUse: 25, Opening: 26, Waiting: 27, OldestLease: 28500 * time.Millisecond,
			Acquires: 29, Waits: 30, Timeouts: 31, Opens: 32, OpenErrors: 33, WaitTime: 34500 * time.Millisecond,
			ClosedIdle: 35, ClosedOld: 36, Discards: 37, PingErrors: 38,
		}
	}))
}

func TestEveryFigureHasItsMetric(t *testing.T) {
	name := newName()
	registerEachKind(t, name)
	want := map[string]float64{
		"repool_memory_gets_total": 1, "repool_memory_hits_total": 2, "repool_memory_puts_total": 3,
		"repool_memory_drops_total": 4, "repool_memory_drops_by_size_total": 5, "repool_memory_drops_by_budget_total": 6,
		"repool_memory_expired_total": 7, "repool_memory_idle_values": 8, "repool_memory_idle_bytes": 9,

		"repool_workers_running_limit": 11, "repool_workers_queue_limit": 12, "repool_workers_goroutines": 13,
		"repool_workers_running_tasks": 14, "repool_workers_queued_tasks": 15, "repool_workers_blocked_submitters": 16,
		"repool_workers_completed_total": 17, "repool_workers_rejected_total": 18, "repool_workers_panics_total": 19,

		"repool_resource_limit": 21, "repool_resource_min_idle": 22, "repool_resource_open": 23,
		"repool_resource_idle": 24, "repool_resource_in_use": 25, "repool_resource_opening": 26,
		"repool_resource_waiting_callers": 27, "repool_resource_oldest_lease_seconds": 28.5, "repool_resource_acquires_total": 29,
		"repool_resource_waits_total": 30, "repool_resource_timeouts_total": 31, "repool_resource_opens_total": 32,
		"repool_resource_open_errors_total": 33, "repool_resource_wait_seconds_total": 34.5,
		"repool_resource_closed_idle_total": 35, "repool_resource_closed_old_total": 36,
		"repool_resource_discards_total": 37, "repool_resource_ping_errors_total": 38,
	}
	if got := scrape(t, newRegistry(), name); !maps.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestLint(t *testing.T) {
	registerEachKind(t, newName())
	problems, err := testutil.CollectAndLint(repoolprom.NewCollector())
	if err != nil || len(problems) > 0 {
		t.Errorf("promlint: %v, error %v", problems, err)
	}
}

func TestNoLimitHasNoSeries(t *testing.T) {
	for queue, want := range map[int]bool{workers.Unlimited: false, workers.NoQueue: true, 5: true} {
		name := newName()
		pool, err := workers.New(workers.Config{Name: name, Max: 1, Queue: queue})
		if err != nil {
			t.Fatal(err)
		}
		defer pool.Close()
		defer poolstats.RegisterResource(name, func() poolstats.ResourceStats { return poolstats.ResourceStats{} })()
		series := scrape(t, newRegistry(), name)
		if _, got := series["repool_workers_queue_limit"]; got != want {
			t.Errorf("Queue %d: has a limit: %v, want %v", queue, got, want)
		}
		if _, got := series["repool_resource_limit"]; got {
			t.Error("a resource pool with no limit has one")
		}
	}
}

func TestNamesStayText(t *testing.T) {
	odd := newName() + "\"} 1\n# HELP x\\ {é}"
	registerEachKind(t, odd)
	// These two would be one label, and fail the whole scrape if they were two rows.
	broken := newName()
	registerEachKind(t, broken+"\xff")
	registerEachKind(t, broken+"\xfe")
	for name, want := range map[string]float64{odd: 1, broken + "\uFFFD": 2} {
		if got := scrape(t, newRegistry(), name)["repool_memory_gets_total"]; got != want {
			t.Errorf("%q has %v Gets, want %v", name, got, want)
		}
	}
}

func TestCountersOutliveACollectedPool(t *testing.T) {
	name, registry := newName(), newRegistry()
	use := func(gets int) *repool.BufferPool {
		pool := &repool.BufferPool{Name: name}
		for range gets {
			pool.Put(pool.Get())
		}
		return pool
	}
	expect := func(when string, want float64) {
		t.Helper()
		if got := scrape(t, registry, name)["repool_memory_gets_total"]; got != want {
			t.Fatalf("%s: %v Gets, want %v", when, got, want)
		}
	}
	collectUntil := func(count int) {
		t.Helper()
		for range 1000 {
			runtime.GC()
			listed := 0
			for _, p := range poolstats.Read().Memory {
				if p.Name == name {
					listed = p.Count
				}
			}
			if listed == count {
				return
			}
		}
		t.Fatal("the pool is never collected")
	}

	first, second := use(5), use(7)
	expect("with two pools", 12)
	runtime.KeepAlive(first)
	collectUntil(1)
	expect("with one collected", 12)
	runtime.KeepAlive(second)
	collectUntil(0)
	if series := scrape(t, registry, name); len(series) > 0 {
		t.Errorf("a name with no pool has the series %v", series)
	}
	third := use(1)
	expect("with the name in use again", 13)
	runtime.KeepAlive(third)
}

func TestCountersNeverFallInRacingScrapes(t *testing.T) {
	name, registry := newName(), newRegistry()
	var stop atomic.Bool
	var users, scrapers sync.WaitGroup
	users.Go(func() {
		for !stop.Load() {
			buffers := &repool.BufferPool{Name: name}
			tasks, _ := workers.New(workers.Config{Name: name, Max: 2}) // a valid Config
			for range 100 {
				if err := tasks.Go(func() { buffers.Put(buffers.Get()) }); err != nil {
					t.Error(err)
				}
			}
			tasks.Close()
		}
	})
	var mu sync.Mutex
	highest := map[string]float64{} // in scrapes that have ended; guarded by mu
	for range 3 {
		scrapers.Go(func() {
			for seen := 0; seen < 30 && !t.Failed(); {
				mu.Lock()
				floor := maps.Clone(highest)
				mu.Unlock()
				series := scrape(t, registry, name)
				if series["repool_workers_completed_total"] > 0 {
					seen++
				}
				mu.Lock()
				for metric, value := range series {
					if strings.HasSuffix(metric, "_total") && value < floor[metric] {
						t.Errorf("%s fell from %v to %v", metric, floor[metric], value)
					}
					highest[metric] = max(highest[metric], value)
				}
				mu.Unlock()
				if seen%10 == 0 {
					runtime.GC()
				}
			}
		})
	}
	scrapers.Wait()
	stop.Store(true)
	users.Wait()
}
