package workers

import "github.com/repool/repool/internal/registry"

// Stats describes a [Pool]. The figures are exact whenever it is at rest.
type Stats struct {
	Max     int // most tasks running at once, as last set
	Workers int // goroutines: running, idle, or in a task that waits for others; may exceed Max
	Running int // tasks that have started, and are not waiting for a group, future or Map
	Queued  int // tasks accepted and not yet started, those of groups, futures and Map too
	Blocked int // submitters that wait for room in the queue

	Completed uint64 // tasks that have finished, by a panic or runtime.Goexit too
	Rejected  uint64 // calls that returned ErrFull
	Panics    uint64 // panics passed to OnPanic
}

// Stats returns the pool's current figures.
func (p *Pool) Stats() Stats {
	// Each count is read before the one that is taken from it, so a task that
	// moves on meanwhile is never counted twice.
	claimed := p.claimed()
	taken := p.plain.Head() + p.nested.Head() - p.waits.queued.Load()
	completed := p.completed()
	workers, placed := p.workers.Size()
	blocked := p.blocked.Load()
	if isClosed(p.closing) {
		blocked = 0 // they are refused, though some may not have run since
	}
	return Stats{
		Max:       int(p.max.Load()),
		Workers:   workers,
		Running:   max(0, min(placed, int(taken-p.voids()-completed-p.waits.waiting.Load()))),
		Queued:    int(max(0, claimed-taken+p.deferred.Load())),
		Blocked:   int(blocked),
		Completed: uint64(completed),
		Rejected:  p.rejected.Load(),
		Panics:    p.panics.Load(),
	}
}

func (p *Pool) sample() registry.WorkerStats {
	s := p.Stats()
	limit := -1
	if p.queueLimit < min(Unlimited, maxQueue) {
		limit = int(p.queueLimit)
	}
	return registry.WorkerStats{
		Max: s.Max, QueueLimit: limit,
		Workers: s.Workers, Running: s.Running, Queued: s.Queued, Blocked: s.Blocked,
		Completed: s.Completed, Rejected: s.Rejected, Panics: s.Panics,
	}
}
