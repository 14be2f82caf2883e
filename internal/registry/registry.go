// Package registry lists the named pools of a process for package poolstats.
//
// It holds pools weakly and only calls them when it is read, so being listed
// costs a pool nothing and never keeps it alive.
package registry

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"weak"
)

// A Sample is the statistics of one kind of pool.
type Sample[S any] interface {
	// Plus sums the figures of two pools.
	Plus(S) S
	// Totals keeps the figures that only grow, and zeroes the current ones.
	Totals() S
}

// maxVacant is how many names keep their totals while no pool bears them. It
// bounds the list in a program that makes up names as it goes.
const maxVacant = 4096

// A List holds the pools of one kind. The zero value is empty.
type List[S Sample[S]] struct {
	// reading lets one Read or removal sample pools at a time, so that an older
	// sample never replaces a newer one. It is taken before any pool's lock.
	reading sync.Mutex

	mu     sync.Mutex // guards the rest; never held while calling a pool
	groups map[string]*group[S]
	vacant int // groups with no member
}

// A group is the pools that share a name.
type group[S any] struct {
	members map[*member[S]]struct{}
	gone    S // totals of former members, so that the sum never goes down
}

type member[S any] struct {
	name string
	read func() (S, bool) // false once the pool is collected
	last S                // the latest sample; guarded by List.reading
}

// Add lists pool under name until it is collected or remove is called.
//
// Neither read nor anything that it captures may refer to the pool: pass a
// method expression. The pool may keep remove. It samples the pool a last
// time, so call it without the pool's lock. Calling it again does nothing.
func Add[P any, S Sample[S]](l *List[S], name string, pool *P, read func(*P) S) (remove func()) {
	ref := weak.Make(pool)
	m := &member[S]{name: name, read: func() (s S, ok bool) {
		if p := ref.Value(); p != nil {
			return read(p), true
		}
		return s, false
	}}
	l.add(m)
	cleanup := runtime.AddCleanup(pool, l.remove, m)
	return func() {
		cleanup.Stop()
		l.remove(m)
	}
}

func (l *List[S]) add(m *member[S]) {
	l.mu.Lock()
	defer l.mu.Unlock()
	g := l.groups[m.name]
	switch {
	case g == nil:
		if l.groups == nil {
			l.groups = make(map[string]*group[S])
		}
		g = &group[S]{members: make(map[*member[S]]struct{})}
		l.groups[m.name] = g
	case len(g.members) == 0:
		l.vacant--
	}
	g.members[m] = struct{}{}
}

func (l *List[S]) remove(m *member[S]) {
	l.reading.Lock()
	defer l.reading.Unlock()
	m.sample()

	l.mu.Lock()
	defer l.mu.Unlock()
	g := l.groups[m.name]
	if g == nil {
		return
	}
	if _, listed := g.members[m]; !listed {
		return
	}
	delete(g.members, m)
	g.gone = g.gone.Plus(m.last.Totals())
	switch {
	case len(g.members) > 0:
	case l.vacant < maxVacant:
		l.vacant++
	default:
		delete(l.groups, m.name)
	}
}

// sample refreshes m.last and reports whether the pool still exists.
func (m *member[S]) sample() bool {
	s, ok := m.read()
	if ok {
		m.last = s
	}
	return ok
}

// A Row is the sum of the pools that share a name.
type Row[S any] struct {
	Name  string
	Pools int // how many exist now; at least 1
	Stats S
}

// Read samples every pool and returns the sums, sorted by name.
func (l *List[S]) Read() []Row[S] {
	l.reading.Lock()
	defer l.reading.Unlock()

	type seat struct {
		*member[S]
		row int
	}
	l.mu.Lock()
	rows := make([]Row[S], 0, len(l.groups)-l.vacant)
	seats := make([]seat, 0, cap(rows))
	for name, g := range l.groups {
		if len(g.members) == 0 {
			continue
		}
		for m := range g.members {
			seats = append(seats, seat{m, len(rows)})
		}
		rows = append(rows, Row[S]{Name: name, Stats: g.gone})
	}
	l.mu.Unlock()

	for _, s := range seats {
		row := &rows[s.row]
		if s.sample() {
			row.Pools++
			row.Stats = row.Stats.Plus(s.last)
		} else {
			row.Stats = row.Stats.Plus(s.last.Totals())
		}
	}
	rows = slices.DeleteFunc(rows, func(r Row[S]) bool { return r.Pools == 0 })
	slices.SortFunc(rows, func(a, b Row[S]) int { return cmp.Compare(a.Name, b.Name) })
	return rows
}
