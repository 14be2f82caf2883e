package poolstats

import (
	"cmp"
	"fmt"
	"reflect"
	"time"

	"github.com/repool/repool/internal/registry"
)

// RegisterMemory lists a memory pool from another library under name, until
// unregister is called. It panics if name is empty or read is nil.
//
// Each snapshot calls read, from one goroutine at a time. It should be quick,
// must not call [Read] or unregister, and leaves zero what it does not know. A
// total that falls is reported at its highest value. A panic in read reaches the
// caller of [Read].
//
// Unregister calls read a last time, so call it without any lock that read
// takes. Calling it again does nothing.
func RegisterMemory(name string, read func() MemoryStats) (unregister func()) {
	require(name, read != nil, "RegisterMemory", "read")
	return registry.AddFunc(&registry.Memory, name, func() registry.MemoryStats { return registry.MemoryStats(read()) })
}

// RegisterWorkers is like [RegisterMemory] for a pool of goroutines.
func RegisterWorkers(name string, read func() WorkerStats) (unregister func()) {
	require(name, read != nil, "RegisterWorkers", "read")
	return registry.AddFunc(&registry.Workers, name, func() registry.WorkerStats {
		s := registry.WorkerStats(read())
		s.Max = cmp.Or(s.Max, registry.NoLimit)
		return s
	})
}

// RegisterResource is like [RegisterMemory] for a pool of connections or other
// things that must be closed.
func RegisterResource(name string, read func() ResourceStats) (unregister func()) {
	require(name, read != nil, "RegisterResource", "read")
	return registry.AddFunc(&registry.Resources, name, func() registry.ResourceStats {
		s := registry.ResourceStats(read())
		s.Max = cmp.Or(s.Max, registry.NoLimit)
		return s
	})
}

// RegisterDB lists an *sql.DB as a resource pool, until db is collected or
// unregister is called:
//
//	poolstats.RegisterDB("orders", db)
//
// A database reports Max, Open, Idle, InUse, Waits, WaitTime, ClosedIdle and
// ClosedOld; the other figures stay zero.
//
// The type parameters are inferred. They spare programs without a database the
// import of database/sql, and admit types that embed an *sql.DB. RegisterDB
// panics if name is empty, db is nil, or S lacks the fields of sql.DBStats.
func RegisterDB[D, S any, DB interface {
	*D
	Stats() S
}](name string, db DB) (unregister func()) {
	require(name, db != nil, "RegisterDB", "db")
	// Fields are found by name, since a Go release may add to sql.DBStats.
	var (
		limit    = dbField[S, int]("MaxOpenConnections")
		open     = dbField[S, int]("OpenConnections")
		idle     = dbField[S, int]("Idle")
		inUse    = dbField[S, int]("InUse")
		waits    = dbField[S, int64]("WaitCount")
		waitTime = dbField[S, time.Duration]("WaitDuration")
		timedOut = dbField[S, int64]("MaxIdleTimeClosed")
		old      = dbField[S, int64]("MaxLifetimeClosed")
	)
	return registry.Add(&registry.Resources, name, (*D)(db), func(db *D) registry.ResourceStats {
		s := reflect.ValueOf(DB(db).Stats())
		return registry.ResourceStats{
			Max: cmp.Or(limit(s), registry.NoLimit), Open: open(s), Idle: idle(s), InUse: inUse(s),
			Waits: uint64(waits(s)), WaitTime: waitTime(s), ClosedIdle: uint64(timedOut(s)), ClosedOld: uint64(old(s)),
		}
	})
}

// dbField returns a function that reads the named field, of type F, from an S.
func dbField[S any, F ~int | ~int64](name string) func(reflect.Value) F {
	stats, want := reflect.TypeFor[S](), reflect.TypeFor[F]()
	if stats.Kind() == reflect.Struct {
		if field, ok := stats.FieldByName(name); ok && field.Type == want {
			return func(s reflect.Value) F { return F(s.FieldByIndex(field.Index).Int()) }
		}
	}
	panic(fmt.Sprintf("poolstats: RegisterDB: %v has no field %s %v, as sql.DBStats has; use RegisterResource for other pools",
		stats, name, want))
}

// require panics at the faulty call, and not at some later snapshot.
func require(name string, given bool, function, argument string) {
	if name == "" {
		panic("poolstats: " + function + ": name is empty; pass the name to list the pool under")
	}
	if !given {
		panic(fmt.Sprintf("poolstats: %s(%q): %s is nil", function, name, argument))
	}
}
