package repoolotel

import (
	"fmt"
	"math"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/semconv/v1.43.0/dbconv"

	"github.com/repool/repool/poolstats"
)

// An instrument reports one figure of a pool whose statistics are S.
type instrument[S any] func(metric.Observer, poolstats.Pool[S])

// A spec says what an instrument is called, and how its points name their pool.
type spec struct {
	name, unit, description string
	poolKey                 attribute.Key
	state                   dbconv.ClientConnectionStateAttr // empty: none
}

func own(name, unit, description string) spec {
	return spec{name: name, unit: unit, description: description, poolKey: "repool.pool.name"}
}

func conventional(c interface {
	Name() string
	Unit() string
	Description() string
}) spec {
	return spec{name: c.Name(), unit: c.Unit(), description: c.Description(), poolKey: "db.client.connection.pool.name"}
}

func (s spec) inState(state dbconv.ClientConnectionStateAttr) spec {
	s.state = state
	return s
}

func (s spec) attributes(pool string) metric.ObserveOption {
	if s.state == "" {
		return metric.WithAttributes(s.poolKey.String(pool))
	}
	return metric.WithAttributes(s.poolKey.String(pool), attribute.String("db.client.connection.state", string(s.state)))
}

// A builder gathers what one call of Register makes.
type builder struct {
	meter metric.Meter
	made  []metric.Observable
	names []string // of made
	err   error    // the first
}

func (b *builder) add(s spec, made metric.Observable, err error) {
	if err != nil && b.err == nil {
		b.err = fmt.Errorf("making the instrument %s: %w", s.name, err)
	}
	if !slices.Contains(b.names, s.name) { // two states share an instrument
		b.made, b.names = append(b.made, made), append(b.names, s.name)
	}
}

// counter reports a total.
func counter[S any](b *builder, s spec, value func(S) uint64) instrument[S] {
	made, err := b.meter.Int64ObservableCounter(s.name, metric.WithUnit(s.unit), metric.WithDescription(s.description))
	b.add(s, made, err)
	return func(o metric.Observer, p poolstats.Pool[S]) {
		o.ObserveInt64(made, int64(min(value(p.Stats), math.MaxInt64)), s.attributes(p.Name))
	}
}

// level reports a current figure that may be summed over pools.
func level[S any, N int | int64](b *builder, s spec, value func(S) N) instrument[S] {
	made, err := b.meter.Int64ObservableUpDownCounter(s.name, metric.WithUnit(s.unit), metric.WithDescription(s.description))
	b.add(s, made, err)
	return func(o metric.Observer, p poolstats.Pool[S]) {
		if p.Count > 0 {
			o.ObserveInt64(made, int64(value(p.Stats)), s.attributes(p.Name))
		}
	}
}

// limit is a level that is left out below least, where it stands for no limit.
func limit[S any](b *builder, s spec, least int, value func(S) int) instrument[S] {
	report := level(b, s, value)
	return func(o metric.Observer, p poolstats.Pool[S]) {
		if value(p.Stats) >= least {
			report(o, p)
		}
	}
}

// elapsed reports a total of time.
func elapsed[S any](b *builder, s spec, value func(S) time.Duration) instrument[S] {
	made, err := b.meter.Float64ObservableCounter(s.name, metric.WithUnit(s.unit), metric.WithDescription(s.description))
	b.add(s, made, err)
	return func(o metric.Observer, p poolstats.Pool[S]) {
		o.ObserveFloat64(made, value(p.Stats).Seconds(), s.attributes(p.Name))
	}
}

// age reports a current span of time, which makes no sense summed.
func age[S any](b *builder, s spec, value func(S) time.Duration) instrument[S] {
	made, err := b.meter.Float64ObservableGauge(s.name, metric.WithUnit(s.unit), metric.WithDescription(s.description))
	b.add(s, made, err)
	return func(o metric.Observer, p poolstats.Pool[S]) {
		if p.Count > 0 {
			o.ObserveFloat64(made, value(p.Stats).Seconds(), s.attributes(p.Name))
		}
	}
}
