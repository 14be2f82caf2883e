package poolstats

import (
	"fmt"
	"slices"
	"time"
)

// A warning says in plain words what is wrong with a pool and what to try.
type warning struct {
	Kind    string `json:"kind"` // fixed, for programs
	Message string `json:"message"`
	counted bool   // it rests on totals, and not on current figures
}

const (
	// enough is how many events it takes before a share of them means anything:
	// every pool starts with misses.
	enough = 1000
	// enoughOpens is the same for Opens, which are few in a sound pool.
	enoughOpens = 10
	longLease   = 2 * time.Minute
)

type warnings []warning

// add adds a warning that rests on totals.
func (w *warnings) add(kind, format string, args ...any) {
	*w = append(*w, warning{kind, fmt.Sprintf(format, args...), true})
}

// addCurrent adds a warning about how things stand.
func (w *warnings) addCurrent(kind, format string, args ...any) {
	*w = append(*w, warning{kind, fmt.Sprintf(format, args...), false})
}

// union returns w, and those of more whose kinds it lacks.
func (w warnings) union(more warnings) warnings {
	for _, m := range more {
		if !slices.ContainsFunc(w, func(have warning) bool { return have.Kind == m.Kind }) {
			w = append(w, m)
		}
	}
	return w
}

// share returns part over whole, or 0 if whole is less than least.
func share(part, whole, least uint64) float64 {
	if whole < least {
		return 0
	}
	return float64(part) / float64(whole)
}

// minus returns a - b, or 0 where b is the larger, as it may be in a busy pool.
func minus(a, b uint64) uint64 { return a - min(a, b) }

func (s MemoryStats) warnings() warnings {
	w := warnings{}
	if share(minus(s.Gets, s.Hits), s.Gets, enough) > 0.9 {
		advice := "Check that values are put back, in the sizes that are asked for."
		switch {
		case s.Drops > s.Gets/2:
			advice = "Its values are dropped as they come back."
		case s.Expired > s.Gets/2:
			advice = "Its values expire before they are needed again: raise IdleTimeout, or do without the pool."
		}
		if s.Hits == 0 {
			w.add("no-hits", "This pool never hits: none of its %d Gets reused a value. %s", s.Gets, advice)
		} else {
			w.add("no-hits", "This pool hardly ever hits: %d of %d Gets reused a value. %s", s.Hits, s.Gets, advice)
		}
	}
	if out := minus(s.Gets, s.Puts); out >= enough && share(out, s.Gets, enough) > 0.25 {
		w.add("missing-puts", "Gets far outrun Puts: %d of %d values have not come back. "+
			"Unless they are still in use, a Put is missing; pooltest.Verify shows where.", out, s.Gets)
	}
	// A drop is certain from the first, so fewer Puts are evidence enough.
	if share(s.DropsBySize, s.Puts, enough/10) > 0.05 {
		w.add("dropped-for-size", "%d of %d values put back were dropped for their size. "+
			"Raise MaxSize if values this large are normal.", s.DropsBySize, s.Puts)
	}
	if share(s.DropsByBudget, s.Puts, enough/10) > 0.05 {
		w.add("dropped-for-budget", "%d of %d values put back were dropped because the pool was at MaxBytes. "+
			"Raise it if the memory can be spared.", s.DropsByBudget, s.Puts)
	}
	return w
}

func (s WorkerStats) warnings() warnings {
	w := warnings{}
	// The tasks of groups wait outside the limit, so Queued may exceed it.
	if s.Blocked > 0 || s.QueueLimit > 0 && s.Queued >= s.QueueLimit {
		w.addCurrent("queue-full", "The queue is full, with %s waiting and %s blocked. "+
			"Work arrives faster than it is done: raise Max, or send less.", count(s.Queued, "task"), count(s.Blocked, "submitter"))
	}
	if share(s.Rejected, s.Rejected+s.Completed, 1) > 0.01 {
		w.add("rejected", "A full queue has turned away %s, against %d completed. Raise Max or Queue, or send less.",
			count(s.Rejected, "task"), s.Completed)
	}
	if s.Panics > 0 {
		w.add("panics", "%s panicked. OnPanic gets the value and the stack of each.", count(s.Panics, "task"))
	}
	return w
}

func (s ResourceStats) warnings() warnings {
	w := warnings{}
	if s.OldestLease >= longLease {
		w.addCurrent("long-lease", "A lease has been held for %s. Unless that is meant, a Release is missing or its holder is stuck.",
			count(int64(s.OldestLease/time.Minute), "minute"))
	}
	if s.Max > 0 && s.InUse >= s.Max {
		const advice = "Raise the limit, or hold them for less time."
		switch {
		case s.Waiting > 0:
			w.addCurrent("exhausted", "Every resource is in use (%d of %d), with %s waiting. %s", s.InUse, s.Max, count(s.Waiting, "caller"), advice)
		case s.Acquires == 0 && s.Waits > 0: // an sql.DB does not say who waits now
			w.add("exhausted", "Every resource is in use (%d of %d), and %s had to wait. %s", s.InUse, s.Max, count(s.Waits, "caller"), advice)
		}
	}
	if callers := s.Acquires + s.Timeouts; share(s.Timeouts, callers, 1) > 0.01 {
		w.add("timeouts", "%d of %s gave up waiting. The pool is too small, or opening is slow.", s.Timeouts, count(callers, "caller"))
	}
	// An error stays on record after an outage, so it counts only while the pool
	// is short of what it wants, or if errors are the rule.
	starved := s.Open == 0 && (s.Opens == 0 || s.Opening+s.Waiting+s.MinIdle > 0)
	if tries := s.Opens + s.OpenErrors; s.OpenErrors > 0 && starved || share(s.OpenErrors, tries, enoughOpens) > 0.25 {
		cause := ""
		if s.LastOpenError != nil {
			cause = " The last error: " + masked(s.LastOpenError)
		}
		w.add("open-errors", "%d of %s to open a resource failed.%s", s.OpenErrors, count(tries, "attempt"), cause)
	}
	if share(s.Opens, s.Acquires, enough) > 0.5 {
		w.add("no-reuse", "Resources are hardly reused: %d were opened for %d leases. "+
			"%d were closed as broken, %d for a failed Ping, %d by IdleTimeout and %d by MaxLifetime.",
			s.Opens, s.Acquires, s.Discards, s.PingErrors, s.ClosedIdle, s.ClosedOld)
	}
	return w
}

// count returns "1 task" or "2 tasks".
func count[N int | int64 | uint64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
