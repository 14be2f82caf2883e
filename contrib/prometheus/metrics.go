package repoolprom

import "github.com/repool/repool/poolstats"

func memoryMetrics() metrics[poolstats.MemoryStats] {
	type stats = poolstats.MemoryStats
	return metrics[stats]{
		counter("repool_memory_gets_total", "Values handed out.",
			func(s stats) uint64 { return s.Gets }),
		counter("repool_memory_hits_total", "Gets that reused a value.",
			func(s stats) uint64 { return s.Hits }),
		counter("repool_memory_puts_total", "Values given back.",
			func(s stats) uint64 { return s.Puts }),
		counter("repool_memory_drops_total", "Puts that were not kept, for any reason.",
			func(s stats) uint64 { return s.Drops }),
		counter("repool_memory_drops_by_size_total", "Puts dropped because the value was over MaxSize.",
			func(s stats) uint64 { return s.DropsBySize }),
		counter("repool_memory_drops_by_budget_total", "Puts dropped to keep the pool within MaxBytes.",
			func(s stats) uint64 { return s.DropsByBudget }),
		counter("repool_memory_expired_total", "Idle values let go.",
			func(s stats) uint64 { return s.Expired }),
		gauge("repool_memory_idle_values", "Values held now.",
			func(s stats) int { return s.Idle }),
		gauge("repool_memory_idle_bytes", "Size of the values held now.",
			func(s stats) int64 { return s.IdleBytes }),
	}
}

func workerMetrics() metrics[poolstats.WorkerStats] {
	type stats = poolstats.WorkerStats
	return metrics[stats]{
		limit("repool_workers_running_limit", "Most tasks running at once; absent without a limit.",
			1, func(s stats) int { return s.Max }),
		limit("repool_workers_queue_limit", "Most tasks waiting; absent without a limit.",
			0, func(s stats) int { return s.QueueLimit }),
		gauge("repool_workers_goroutines", "Goroutines of the pool, busy or idle.",
			func(s stats) int { return s.Workers }),
		gauge("repool_workers_running_tasks", "Tasks running now.",
			func(s stats) int { return s.Running }),
		gauge("repool_workers_queued_tasks", "Tasks accepted and not yet started.",
			func(s stats) int { return s.Queued }),
		gauge("repool_workers_blocked_submitters", "Submitters that wait for room in the queue.",
			func(s stats) int { return s.Blocked }),
		counter("repool_workers_completed_total", "Tasks that have finished, by a panic too.",
			func(s stats) uint64 { return s.Completed }),
		counter("repool_workers_rejected_total", "Tasks refused because the queue was full.",
			func(s stats) uint64 { return s.Rejected }),
		counter("repool_workers_panics_total", "Tasks that panicked.",
			func(s stats) uint64 { return s.Panics }),
	}
}

func resourceMetrics() metrics[poolstats.ResourceStats] {
	type stats = poolstats.ResourceStats
	return metrics[stats]{
		limit("repool_resource_limit", "Most resources at once; absent without a limit.",
			1, func(s stats) int { return s.Max }),
		gauge("repool_resource_min_idle", "Idle resources that the pool keeps ready.",
			func(s stats) int { return s.MinIdle }),
		gauge("repool_resource_open", "Resources that exist: idle, in use, being pinged or closing.",
			func(s stats) int { return s.Open }),
		gauge("repool_resource_idle", "Resources ready to lend.",
			func(s stats) int { return s.Idle }),
		gauge("repool_resource_in_use", "Resources lent.",
			func(s stats) int { return s.InUse }),
		gauge("repool_resource_opening", "Calls of Open under way.",
			func(s stats) int { return s.Opening }),
		gauge("repool_resource_waiting_callers", "Callers in line.",
			func(s stats) int { return s.Waiting }),
		gauge("repool_resource_oldest_lease_seconds", "How long the oldest lease has been held.",
			func(s stats) float64 { return s.OldestLease.Seconds() }),
		counter("repool_resource_acquires_total", "Leases begun.",
			func(s stats) uint64 { return s.Acquires }),
		counter("repool_resource_waits_total", "Callers that got in line.",
			func(s stats) uint64 { return s.Waits }),
		counter("repool_resource_wait_seconds_total", "Time that callers spent in line.",
			func(s stats) float64 { return s.WaitTime.Seconds() }),
		counter("repool_resource_timeouts_total", "Callers that gave up waiting.",
			func(s stats) uint64 { return s.Timeouts }),
		counter("repool_resource_opens_total", "Opens that succeeded.",
			func(s stats) uint64 { return s.Opens }),
		counter("repool_resource_open_errors_total", "Opens that failed.",
			func(s stats) uint64 { return s.OpenErrors }),
		counter("repool_resource_closed_idle_total", "Resources closed for being idle too long.",
			func(s stats) uint64 { return s.ClosedIdle }),
		counter("repool_resource_closed_old_total", "Resources closed for their age.",
			func(s stats) uint64 { return s.ClosedOld }),
		counter("repool_resource_discards_total", "Resources closed as broken.",
			func(s stats) uint64 { return s.Discards }),
		counter("repool_resource_ping_errors_total", "Resources closed because a Ping failed.",
			func(s stats) uint64 { return s.PingErrors }),
	}
}
