// Package repoolotel reports the figures of every named pool to OpenTelemetry.
//
//	registration, err := repoolotel.Register(meterProvider)
//
// Resource pools follow the semantic conventions for connection pools, version
// 1.43.0, where those have an instrument that fits: db.client.connection.count,
// max, idle.min, pending_requests and timeouts. The max is also reported as
// db.client.connection.limit, its name from version 1.45.0. The other instruments
// are named repool.memory.*, repool.workers.* and repool.resource.*, and carry
// the pool's name in the attribute repool.pool.name.
package repoolotel

import (
	"context"
	"fmt"
	"sync"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
	semconv "go.opentelemetry.io/otel/semconv/v1.43.0"

	"github.com/repool/repool/poolstats"
)

const scope = "github.com/repool/repool/contrib/otel"

// Register makes asynchronous instruments for the pools that [poolstats.Read]
// finds at each collection, so pools that are made later need no further call.
// A nil provider stands for the global one. Call it once for a provider: the
// figures of two registrations are added up.
//
// Pools of one kind that share a name are summed. Their counters never go down,
// also when one of them is closed or collected. While no pool bears a name, only
// its counters are reported; that lasts for the 500 names of each kind that fell
// out of use last.
func Register(provider metric.MeterProvider) (metric.Registration, error) {
	if provider == nil {
		provider = otel.GetMeterProvider()
	}
	b := &builder{meter: provider.Meter(scope, metric.WithSchemaURL(semconv.SchemaURL))}
	var (
		mu        sync.Mutex // guards the kinds, as readers may collect at the same time
		memory    = kind[poolstats.MemoryStats]{instruments: memoryInstruments(b)}
		workers   = kind[poolstats.WorkerStats]{instruments: workerInstruments(b)}
		resources = kind[poolstats.ResourceStats]{instruments: resourceInstruments(b)}
	)
	if b.err != nil {
		return nil, fmt.Errorf("repoolotel: %w", b.err)
	}
	registration, err := b.meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		mu.Lock()
		defer mu.Unlock()
		snapshot := poolstats.Read()
		for i := range snapshot.Resources {
			snapshot.Resources[i].Stats.LastOpenError = nil // the rows are kept, and it may refer to its pool
		}
		memory.observe(o, snapshot.Memory)
		workers.observe(o, snapshot.Workers)
		resources.observe(o, snapshot.Resources)
		return nil
	}, b.made...)
	if err != nil {
		if registration != nil { // the SDK keeps the part that worked
			_ = registration.Unregister() // err is the cause to report
		}
		return nil, fmt.Errorf("repoolotel: registering the callback: %w", err)
	}
	return registration, nil
}

// maxGone is how many names of a kind are still reported after their pools have
// gone. It stays well under the SDK's default limit of 2,000 points a metric.
const maxGone = 500

// A kind reports the pools whose statistics are S.
type kind[S any] struct {
	instruments []instrument[S]
	reported    []poolstats.Pool[S] // last time: those that existed, then the gone, latest first
}

// observe reports pools, and repeats the counters of names that have gone, with
// a Count of 0. The SDK forgets a counter that misses one collection, and would
// export all of it as a new delta when the name came back.
func (k *kind[S]) observe(o metric.Observer, pools []poolstats.Pool[S]) {
	exists := make(map[string]bool, len(pools))
	for _, pool := range pools {
		exists[pool.Name] = true
	}
	for _, pool := range k.reported {
		if !exists[pool.Name] && len(pools) < len(exists)+maxGone {
			pool.Count = 0
			pools = append(pools, pool)
		}
	}
	k.reported = pools
	for _, pool := range pools {
		for _, report := range k.instruments {
			report(o, pool)
		}
	}
}
