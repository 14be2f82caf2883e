// Package repoolprom exports the figures of every named pool to Prometheus.
//
//	prometheus.MustRegister(repoolprom.NewCollector())
//
// Each series has the label pool, with the pool's name. The Grafana dashboard
// and the alert rules beside this package, dashboard.json and alerts.yml, are
// made for these metrics.
package repoolprom

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/repool/repool/poolstats"
)

// NewCollector returns a collector of the pools that [poolstats.Read] finds at
// each scrape, so pools that are made later need no further call.
//
// Pools of one kind that share a name are summed. Their counters never go down,
// also when one of them is closed or collected. A name has no series while no
// pool bears it.
func NewCollector() prometheus.Collector {
	return &collector{memoryMetrics(), workerMetrics(), resourceMetrics()}
}

// A collector does not change once it is made, so scrapes may overlap.
type collector struct {
	memory    metrics[poolstats.MemoryStats]
	workers   metrics[poolstats.WorkerStats]
	resources metrics[poolstats.ResourceStats]
}

// Describe implements [prometheus.Collector].
func (c *collector) Describe(out chan<- *prometheus.Desc) {
	c.memory.describe(out)
	c.workers.describe(out)
	c.resources.describe(out)
}

// Collect implements [prometheus.Collector].
func (c *collector) Collect(out chan<- prometheus.Metric) {
	snapshot := poolstats.Read()
	c.memory.collect(out, snapshot.Memory)
	c.workers.collect(out, snapshot.Workers)
	c.resources.collect(out, snapshot.Resources)
}

// A metric is one figure of the kind of pool whose statistics are S.
type metric[S any] struct {
	desc  *prometheus.Desc
	kind  prometheus.ValueType
	value func(S) float64
	has   func(S) bool // nil: every pool has this figure
}

func newMetric[S any](kind prometheus.ValueType, name, help string, value func(S) float64) metric[S] {
	return metric[S]{desc: prometheus.NewDesc(name, help, []string{"pool"}, nil), kind: kind, value: value}
}

func counter[S any, N uint64 | float64](name, help string, value func(S) N) metric[S] {
	return newMetric(prometheus.CounterValue, name, help, func(s S) float64 { return float64(value(s)) })
}

func gauge[S any, N int | int64 | float64](name, help string, value func(S) N) metric[S] {
	return newMetric(prometheus.GaugeValue, name, help, func(s S) float64 { return float64(value(s)) })
}

// limit is a gauge that is left out below least, where it stands for no limit.
// A comparison with an absent series is never true, as it should be.
func limit[S any](name, help string, least int, value func(S) int) metric[S] {
	m := gauge(name, help, value)
	m.has = func(s S) bool { return value(s) >= least }
	return m
}

type metrics[S any] []metric[S]

func (ms metrics[S]) describe(out chan<- *prometheus.Desc) {
	for _, m := range ms {
		out <- m.desc
	}
}

func (ms metrics[S]) collect(out chan<- prometheus.Metric, pools []poolstats.Pool[S]) {
	for _, p := range pools {
		for _, m := range ms {
			if m.has == nil || m.has(p.Stats) {
				// This panics only on a label that is not UTF-8, and names are.
				out <- prometheus.MustNewConstMetric(m.desc, m.kind, m.value(p.Stats), p.Name)
			}
		}
	}
}
