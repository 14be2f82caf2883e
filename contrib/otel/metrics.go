package repoolotel

import (
	"time"

	"go.opentelemetry.io/otel/semconv/v1.43.0/dbconv"

	"github.com/repool/repool/poolstats"
)

func memoryInstruments(b *builder) []instrument[poolstats.MemoryStats] {
	type stats = poolstats.MemoryStats
	return []instrument[stats]{
		counter(b, own("repool.memory.gets", "{value}", "Values handed out."),
			func(s stats) uint64 { return s.Gets }),
		counter(b, own("repool.memory.hits", "{value}", "Gets that reused a value."),
			func(s stats) uint64 { return s.Hits }),
		counter(b, own("repool.memory.puts", "{value}", "Values given back."),
			func(s stats) uint64 { return s.Puts }),
		counter(b, own("repool.memory.drops", "{value}", "Puts that were not kept, for any reason."),
			func(s stats) uint64 { return s.Drops }),
		counter(b, own("repool.memory.drops_by_size", "{value}", "Puts dropped because the value was over MaxSize."),
			func(s stats) uint64 { return s.DropsBySize }),
		counter(b, own("repool.memory.drops_by_budget", "{value}", "Puts dropped to keep the pool within MaxBytes."),
			func(s stats) uint64 { return s.DropsByBudget }),
		counter(b, own("repool.memory.expired", "{value}", "Idle values let go."),
			func(s stats) uint64 { return s.Expired }),
		level(b, own("repool.memory.idle.count", "{value}", "Values held now."),
			func(s stats) int { return s.Idle }),
		level(b, own("repool.memory.idle.size", "By", "Size of the values held now."),
			func(s stats) int64 { return s.IdleBytes }),
	}
}

func workerInstruments(b *builder) []instrument[poolstats.WorkerStats] {
	type stats = poolstats.WorkerStats
	return []instrument[stats]{
		limit(b, own("repool.workers.running.limit", "{task}", "Most tasks running at once; absent without a limit."),
			1, func(s stats) int { return s.Max }),
		limit(b, own("repool.workers.queue.limit", "{task}", "Most tasks waiting; absent without a limit."),
			0, func(s stats) int { return s.QueueLimit }),
		level(b, own("repool.workers.goroutines", "{goroutine}", "Goroutines of the pool, busy or idle."),
			func(s stats) int { return s.Workers }),
		level(b, own("repool.workers.running.count", "{task}", "Tasks running now."),
			func(s stats) int { return s.Running }),
		level(b, own("repool.workers.queue.count", "{task}", "Tasks accepted and not yet started."),
			func(s stats) int { return s.Queued }),
		level(b, own("repool.workers.blocked", "{submitter}", "Submitters that wait for room in the queue."),
			func(s stats) int { return s.Blocked }),
		counter(b, own("repool.workers.completed", "{task}", "Tasks that have finished, by a panic too."),
			func(s stats) uint64 { return s.Completed }),
		counter(b, own("repool.workers.rejected", "{task}", "Tasks refused because the queue was full."),
			func(s stats) uint64 { return s.Rejected }),
		counter(b, own("repool.workers.panics", "{task}", "Tasks that panicked."),
			func(s stats) uint64 { return s.Panics }),
	}
}

// The conventions' wait_time, use_time and create_time are histograms, which a
// snapshot cannot give; so the total wait has a name of its own.
func resourceInstruments(b *builder) []instrument[poolstats.ResourceStats] {
	type stats = poolstats.ResourceStats
	count := conventional(dbconv.ClientConnectionCountObservable{})
	// Version 1.45 of the conventions renames this one, and dashboards use either name.
	most := conventional(dbconv.ClientConnectionMaxObservable{})
	renamed := most
	renamed.name = "db.client.connection.limit"
	return []instrument[stats]{
		level(b, count.inState(dbconv.ClientConnectionStateIdle),
			func(s stats) int { return s.Idle }),
		level(b, count.inState(dbconv.ClientConnectionStateUsed),
			func(s stats) int { return s.InUse }),
		limit(b, most, 1, func(s stats) int { return s.Max }),
		limit(b, renamed, 1, func(s stats) int { return s.Max }),
		level(b, conventional(dbconv.ClientConnectionIdleMinObservable{}),
			func(s stats) int { return s.MinIdle }),
		level(b, conventional(dbconv.ClientConnectionPendingRequestsObservable{}),
			func(s stats) int { return s.Waiting }),
		counter(b, conventional(dbconv.ClientConnectionTimeoutsObservable{}),
			func(s stats) uint64 { return s.Timeouts }),
		level(b, own("repool.resource.open", "{resource}", "Resources that exist: idle, in use, being pinged or closing."),
			func(s stats) int { return s.Open }),
		level(b, own("repool.resource.opening", "{resource}", "Calls of Open under way."),
			func(s stats) int { return s.Opening }),
		age(b, own("repool.resource.oldest_lease", "s", "How long the oldest lease has been held."),
			func(s stats) time.Duration { return s.OldestLease }),
		counter(b, own("repool.resource.acquires", "{lease}", "Leases begun."),
			func(s stats) uint64 { return s.Acquires }),
		counter(b, own("repool.resource.waits", "{request}", "Callers that got in line."),
			func(s stats) uint64 { return s.Waits }),
		elapsed(b, own("repool.resource.wait.time", "s", "Time that callers spent in line."),
			func(s stats) time.Duration { return s.WaitTime }),
		counter(b, own("repool.resource.opens", "{resource}", "Opens that succeeded."),
			func(s stats) uint64 { return s.Opens }),
		counter(b, own("repool.resource.open_errors", "{error}", "Opens that failed."),
			func(s stats) uint64 { return s.OpenErrors }),
		counter(b, own("repool.resource.closed_idle", "{resource}", "Resources closed for being idle too long."),
			func(s stats) uint64 { return s.ClosedIdle }),
		counter(b, own("repool.resource.closed_old", "{resource}", "Resources closed for their age."),
			func(s stats) uint64 { return s.ClosedOld }),
		counter(b, own("repool.resource.discards", "{resource}", "Resources closed as broken."),
			func(s stats) uint64 { return s.Discards }),
		counter(b, own("repool.resource.ping_errors", "{resource}", "Resources closed because a Ping failed."),
			func(s stats) uint64 { return s.PingErrors }),
	}
}
