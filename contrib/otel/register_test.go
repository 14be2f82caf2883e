package repoolotel_test

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/metric/noop"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/repool/repool"
	repoolotel "github.com/repool/repool/contrib/otel"
	"github.com/repool/repool/poolstats"
	"github.com/repool/repool/workers"
)

var names atomic.Int64

// newName returns a name that no earlier test has left totals under.
func newName() string { return fmt.Sprint("pool ", names.Add(1)) }

func newReader(t *testing.T, options ...sdkmetric.ManualReaderOption) (sdkmetric.Reader, metric.Registration) {
	t.Helper()
	reader := sdkmetric.NewManualReader(options...)
	registration, err := repoolotel.Register(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)))
	if err != nil {
		t.Fatal(err)
	}
	return reader, registration
}

// collect returns a pool's points by "name[state] kind unit".
func collect(t *testing.T, reader sdkmetric.Reader, pool string) map[string]float64 {
	t.Helper()
	var data metricdata.ResourceMetrics
	if err := reader.Collect(t.Context(), &data); err != nil {
		t.Error(err)
	}
	points := map[string]float64{}
	sum := map[bool]string{true: "counter", false: "level"}
	for _, scope := range data.ScopeMetrics {
		if got, want := scope.Scope.SchemaURL, "https://opentelemetry.io/schemas/1.43.0"; got != want {
			t.Errorf("the schema is %q, want %q", got, want)
		}
		for _, m := range scope.Metrics {
			switch d := m.Data.(type) {
			case metricdata.Sum[int64]:
				addPoints(points, pool, m, sum[d.IsMonotonic], d.DataPoints)
			case metricdata.Sum[float64]:
				addPoints(points, pool, m, sum[d.IsMonotonic], d.DataPoints)
			case metricdata.Gauge[float64]:
				addPoints(points, pool, m, "gauge", d.DataPoints)
			default:
				t.Errorf("%s is a %T", m.Name, d)
			}
		}
	}
	return points
}

func addPoints[N int64 | float64](to map[string]float64, pool string, m metricdata.Metrics, kind string, points []metricdata.DataPoint[N]) {
	for _, p := range points {
		name, _ := p.Attributes.Value("repool.pool.name")
		if strings.HasPrefix(m.Name, "db.") {
			name, _ = p.Attributes.Value("db.client.connection.pool.name")
		}
		if name.AsString() != pool {
			continue
		}
		key := m.Name
		if state, ok := p.Attributes.Value("db.client.connection.state"); ok {
			key += "[" + state.AsString() + "]"
		}
		to[key+" "+kind+" "+m.Unit] = float64(p.Value)
	}
}

const (
	gets      = "repool.memory.gets counter {value}"
	completed = "repool.workers.completed counter {task}"
)

func registerGets(name string, n uint64) (unregister func()) {
	return poolstats.RegisterMemory(name, func() poolstats.MemoryStats { return poolstats.MemoryStats{Gets: n} })
}

func TestEveryFigureHasItsInstrument(t *testing.T) {
	name := newName()
	reader, _ := newReader(t)
	defer poolstats.RegisterMemory(name, func() poolstats.MemoryStats {
		return poolstats.MemoryStats{Gets: 1, Hits: 2, Puts: 3, Drops: 4, DropsBySize: 5, DropsByBudget: 6, Expired: 7, Idle: 8, IdleBytes: 9}
	})()
	defer poolstats.RegisterWorkers(name, func() poolstats.WorkerStats {
		return poolstats.WorkerStats{Max: 11, QueueLimit: 12, Workers: 13, Running: 14, Queued: 15, Blocked: 16, Completed: 17, Rejected: 18, Panics: 19}
	})()
	defer poolstats.RegisterResource(name, func() poolstats.ResourceStats {
		return poolstats.ResourceStats{
			Max: 21, MinIdle: 22, Open: 23, Idle: 24, InUse: 25, Opening: 26, Waiting: 27, OldestLease: 28500 * time.Millisecond,
			Acquires: 29, Waits: 30, Timeouts: 31, Opens: 32, OpenErrors: 33, WaitTime: 34500 * time.Millisecond,
			ClosedIdle: 35, ClosedOld: 36, Discards: 37, PingErrors: 38,
		}
	})()
	want := map[string]float64{
		"repool.memory.gets counter {value}":                    1,
		"repool.memory.hits counter {value}":                    2,
		"repool.memory.puts counter {value}":                    3,
		"repool.memory.drops counter {value}":                   4,
		"repool.memory.drops_by_size counter {value}":           5,
		"repool.memory.drops_by_budget counter {value}":         6,
		"repool.memory.expired counter {value}":                 7,
		"repool.memory.idle.count level {value}":                8,
		"repool.memory.idle.size level By":                      9,
		"repool.workers.running.limit level {task}":             11,
		"repool.workers.queue.limit level {task}":               12,
		"repool.workers.goroutines level {goroutine}":           13,
		"repool.workers.running.count level {task}":             14,
		"repool.workers.queue.count level {task}":               15,
		"repool.workers.blocked level {submitter}":              16,
		"repool.workers.completed counter {task}":               17,
		"repool.workers.rejected counter {task}":                18,
		"repool.workers.panics counter {task}":                  19,
		"db.client.connection.max level {connection}":           21,
		"db.client.connection.limit level {connection}":         21,
		"db.client.connection.idle.min level {connection}":      22,
		"repool.resource.open level {resource}":                 23,
		"db.client.connection.count[idle] level {connection}":   24,
		"db.client.connection.count[used] level {connection}":   25,
		"repool.resource.opening level {resource}":              26,
		"db.client.connection.pending_requests level {request}": 27,
		"repool.resource.oldest_lease gauge s":                  28.5,
		"repool.resource.acquires counter {lease}":              29,
		"repool.resource.waits counter {request}":               30,
		"db.client.connection.timeouts counter {timeout}":       31,
		"repool.resource.opens counter {resource}":              32,
		"repool.resource.open_errors counter {error}":           33,
		"repool.resource.wait.time counter s":                   34.5,
		"repool.resource.closed_idle counter {resource}":        35,
		"repool.resource.closed_old counter {resource}":         36,
		"repool.resource.discards counter {resource}":           37,
		"repool.resource.ping_errors counter {resource}":        38,
	}
	if got := collect(t, reader, name); !maps.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestNoLimitHasNoPoint(t *testing.T) {
	name := newName()
	reader, _ := newReader(t)
	defer poolstats.RegisterWorkers(name, func() poolstats.WorkerStats { return poolstats.WorkerStats{QueueLimit: -1} })()
	defer poolstats.RegisterResource(name, func() poolstats.ResourceStats { return poolstats.ResourceStats{} })()
	points := collect(t, reader, name)
	if len(points) != 24 {
		t.Errorf("%d points, want all but the limits: %v", len(points), points)
	}
	for key := range points {
		if strings.Contains(key, ".limit") || strings.Contains(key, ".max") {
			t.Errorf("a pool with no limit has %s", key)
		}
	}
}

func TestUnregister(t *testing.T) {
	name := newName()
	defer registerGets(name, 1)()
	reader, registration := newReader(t)
	if err := registration.Unregister(); err != nil {
		t.Fatal(err)
	}
	if points := collect(t, reader, name); len(points) > 0 {
		t.Errorf("after Unregister: %v", points)
	}
}

func TestNilIsTheGlobalProvider(t *testing.T) {
	name := newName()
	defer registerGets(name, 4)()
	reader := sdkmetric.NewManualReader()
	otel.SetMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)))
	if _, err := repoolotel.Register(nil); err != nil {
		t.Fatal(err)
	}
	if got := collect(t, reader, name)[gets]; got != 4 {
		t.Errorf("%v Gets, want 4", got)
	}
}

var errRefused = errors.New("refused")

type refusingProvider struct{ noop.MeterProvider }

func (refusingProvider) Meter(string, ...metric.MeterOption) metric.Meter { return refusingMeter{} }

type refusingMeter struct{ noop.Meter }

func (refusingMeter) Float64ObservableGauge(string, ...metric.Float64ObservableGaugeOption) (metric.Float64ObservableGauge, error) {
	return nil, errRefused
}

func TestErrorNamesTheInstrument(t *testing.T) {
	_, err := repoolotel.Register(refusingProvider{})
	if !errors.Is(err, errRefused) || !strings.Contains(err.Error(), "repool.resource.oldest_lease") {
		t.Errorf("got %v", err)
	}
}

func TestCountersOutliveACollectedPool(t *testing.T) {
	name := newName()
	reader, _ := newReader(t)
	defer registerGets(name, 7)()
	pool := &repool.BufferPool{Name: name}
	pool.Put(pool.Get())
	if got := collect(t, reader, name)[gets]; got != 8 {
		t.Fatalf("%v Gets with two pools, want 8", got)
	}
	runtime.KeepAlive(pool)
	for range 1000 {
		runtime.GC()
		for _, p := range poolstats.Read().Memory {
			if p.Name == name && p.Count == 1 {
				if got := collect(t, reader, name)[gets]; got != 8 {
					t.Errorf("%v Gets with one pool collected, want 8", got)
				}
				return
			}
		}
	}
	t.Fatal("the pool is never collected")
}

func TestNameComesBack(t *testing.T) {
	name := newName()
	cumulative, _ := newReader(t)
	delta, _ := newReader(t, sdkmetric.WithTemporalitySelector(sdkmetric.DeltaTemporalitySelector))
	var deltas float64
	expect := func(when string, want float64) {
		t.Helper()
		deltas += collect(t, delta, name)[gets]
		if got := collect(t, cumulative, name)[gets]; got != want || deltas != want {
			t.Errorf("%s: %v Gets, and %v by deltas; want %v", when, got, deltas, want)
		}
	}
	unregister := registerGets(name, 5)
	expect("at first", 5)
	unregister()
	expect("with no pool", 5)
	expect("still with no pool", 5)
	defer registerGets(name, 2)()
	expect("with the name in use again", 7)
}

func TestOnlyCountersOfRecentNamesRemain(t *testing.T) {
	reader, _ := newReader(t)
	comeAndGo := func(count int) (last string) {
		for range count {
			last = newName()
			defer poolstats.RegisterResource(last, func() poolstats.ResourceStats { return poolstats.ResourceStats{Max: 1} })()
		}
		collect(t, reader, last)
		return last
	}
	name := comeAndGo(1)
	comeAndGo(499)
	points := collect(t, reader, name)
	if len(points) != 10 {
		t.Errorf("a name with no pool has %v, want its 10 counters", points)
	}
	comeAndGo(1)
	if points := collect(t, reader, name); len(points) > 0 {
		t.Errorf("500 names later, it still has %v", points)
	}
}

func TestCountersNeverFallInRacingCollections(t *testing.T) {
	name := newName()
	var stop atomic.Bool
	var users, collectors sync.WaitGroup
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
	// One provider, and so one callback, serves all the readers.
	readers := []sdkmetric.Reader{sdkmetric.NewManualReader(), sdkmetric.NewManualReader()}
	provider := sdkmetric.NewMeterProvider(sdkmetric.WithReader(readers[0]), sdkmetric.WithReader(readers[1]))
	if _, err := repoolotel.Register(provider); err != nil {
		t.Error(err)
	}
	for _, reader := range readers {
		collectors.Go(func() {
			last := map[string]float64{}
			for seen := 0; seen < 30 && !t.Failed(); {
				points := collect(t, reader, name)
				if points[completed] > 0 {
					seen++
				}
				for key, value := range points {
					if strings.Contains(key, " counter ") && value < last[key] {
						t.Errorf("%s fell from %v to %v", key, last[key], value)
					}
					last[key] = value
				}
				if seen%10 == 0 {
					runtime.GC()
				}
			}
		})
	}
	collectors.Wait()
	stop.Store(true)
	users.Wait()
}
