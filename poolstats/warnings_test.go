package poolstats

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestWarnings(t *testing.T) {
	refused := errors.New("connection refused")
	for _, c := range []struct {
		about       string
		stats       interface{ warnings() warnings }
		kinds, says string
	}{
		{"unused", MemoryStats{}, "", ""},
		{"warming up", MemoryStats{Gets: 500}, "", ""},
		{"sound", MemoryStats{Gets: 1e6, Hits: 99e4, Puts: 995e3, Drops: 100, DropsBySize: 100}, "", ""},
		{"fed from outside", MemoryStats{Gets: 2000, Hits: 2001, Puts: 9000}, "", ""},
		{"never hits", MemoryStats{Gets: 2000, Puts: 2000}, "no-hits", "never hits: none of its 2000 Gets"},
		{"used too seldom", MemoryStats{Gets: 2000, Hits: 9, Puts: 2000, Expired: 1990}, "no-hits", "9 of 2000 Gets reused a value. Its values expire"},
		{"keeps nothing", MemoryStats{Gets: 2000, Puts: 2000, Drops: 2000}, "no-hits", "dropped as they come back"},
		{"a Put is missing", MemoryStats{Gets: 9000, Hits: 4000, Puts: 4000}, "missing-puts", "5000 of 9000 values have not come back"},
		{"no Put at all", MemoryStats{Gets: 1000}, "no-hits missing-puts", ""},
		{"too large", MemoryStats{Gets: 200, Puts: 200, Drops: 50, DropsBySize: 50}, "dropped-for-size", "50 of 200"},
		{"over budget", MemoryStats{Gets: 200, Puts: 200, Drops: 60, DropsByBudget: 60}, "dropped-for-budget", "60 of 200"},

		{"no queue, and idle", WorkerStats{Max: 1}, "", ""},
		{"unlimited queue", WorkerStats{Max: 1, Running: 1, QueueLimit: -1, Queued: 1e6}, "", ""},
		{"one rejection long ago", WorkerStats{QueueLimit: 8, Queued: 7, Completed: 1e6, Rejected: 1}, "", ""},
		{"full", WorkerStats{QueueLimit: 1, Queued: 1}, "queue-full", "full, with 1 task waiting and 0 submitters"},
		{"no queue, and blocking", WorkerStats{Blocked: 2}, "queue-full", "2 submitters blocked"},
		{"rejecting", WorkerStats{Completed: 90, Rejected: 10}, "rejected", "10 tasks, against 90"},
		{"panicking", WorkerStats{Completed: 1e6, Panics: 1}, "panics", "1 task panicked"},

		{"new", ResourceStats{Max: 4}, "", ""},
		{"full, with no line", ResourceStats{Max: 4, Open: 4, InUse: 4, Acquires: 90, Waits: 9, OldestLease: time.Minute}, "", ""},
		{"waiting for an Open", ResourceStats{Max: 4, Opening: 1, Waiting: 1}, "", ""},
		{"a database with no limit", ResourceStats{Open: 4, InUse: 4, Waits: 1}, "", ""},
		{"after an outage", ResourceStats{Open: 1, Opens: 50, OpenErrors: 3, LastOpenError: refused}, "", ""},
		{"held for minutes", ResourceStats{OldestLease: 200 * time.Second}, "long-lease", "held for 3 minutes"},
		{"exhausted", ResourceStats{Max: 4, InUse: 4, Waiting: 3, Acquires: 4}, "exhausted", "(4 of 4), with 3 callers waiting"},
		{"an exhausted database", ResourceStats{Max: 4, InUse: 4, Waits: 7}, "exhausted", "7 callers had to wait"},
		{"giving up", ResourceStats{Acquires: 90, Timeouts: 10}, "timeouts", "10 of 100 callers"},
		{"never opened", ResourceStats{OpenErrors: 1, LastOpenError: refused}, "open-errors", "1 of 1 attempt to open a resource failed. The last error: connection refused"},
		{"in an outage", ResourceStats{Waiting: 1, Opens: 500, OpenErrors: 2}, "open-errors", "2 of 502"},
		{"flaky", ResourceStats{Open: 1, Opens: 10, OpenErrors: 10}, "open-errors", ""},
		{"churning", ResourceStats{Acquires: 2000, Opens: 1900}, "no-reuse", "1900 were opened for 2000"},
	} {
		var kinds []string
		var text string
		for _, w := range c.stats.warnings() {
			kinds, text = append(kinds, w.Kind), text+w.Message
		}
		if got := strings.Join(kinds, " "); got != c.kinds || !strings.Contains(text, c.says) || strings.Contains(text, "%!") {
			t.Errorf("%s: got [%s] %q, want [%s] with %q", c.about, got, text, c.kinds, c.says)
		}
	}
}
