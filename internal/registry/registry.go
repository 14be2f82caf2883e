// Package registry lists the named pools of a process for package poolstats.
//
// It holds pools weakly and only calls them when it is read, so being listed
// costs a pool nothing and never keeps it alive.
package registry

import (
	"container/list"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"
)

// A Sample is the statistics of one kind of pool.
type Sample[S any] interface {
	// Plus sums the figures of two pools.
	Plus(S) S
	// Totals keeps the figures that only grow, and zeroes the current ones.
	Totals() S
	// AtLeast raises each total to that of an earlier sample.
	AtLeast(S) S
}

// maxVacant is how many names keep their totals while no pool bears them. It
// bounds the list in a program that makes up names as it goes.
const maxVacant = 10_000

// A List holds the pools of one kind. The zero value is empty.
//
// A name's totals in one Read are at least those of any Read that returned
// before it began: each pool's totals are kept from falling, and they pass to
// the name in the same step in which the pool leaves the list.
type List[S Sample[S]] struct {
	mu     sync.Mutex // guards the rest, and all groups; never held while calling a pool
	groups map[string]*group[S]
	vacant list.List // names of the groups with no member, longest vacant first
}

// A group is the pools that share a name.
type group[S Sample[S]] struct {
	members []*member[S]
	gone    S             // totals of former members
	vacancy *list.Element // in List.vacant, while there is no member
}

// A member is one pool.
type member[S Sample[S]] struct {
	name  string
	index int // in its group's members; guarded by List.mu

	// mu is held while the pool is called, so a slow pool delays only those who
	// read or remove it. It is taken before List.mu and before the pool's locks.
	mu   sync.Mutex
	read func() (S, bool) // false once the pool is collected; nil once it is removed
	last S                // the totals of the latest sample; the rest of it may refer to the pool
}

// Add lists pool under name until it is collected or remove is called.
//
// Neither read nor anything that it captures may refer to the pool: pass a
// method expression. It is called by one goroutine at a time.
//
// The pool may keep remove. It samples the pool a last time, so call it without
// the pool's lock. Calling it again does nothing.
func Add[P any, S Sample[S]](l *List[S], name string, pool *P, read func(*P) S) (remove func()) {
	ref := weak.Make(pool)
	m := l.add(name, func() (s S, ok bool) {
		if p := ref.Value(); p != nil {
			return read(p), true
		}
		return s, false
	})
	cleanup := runtime.AddCleanup(pool, l.remove, m)
	return func() {
		cleanup.Stop()
		l.remove(m)
	}
}

// AddFunc is like [Add] for a pool that stays listed until remove is called.
func AddFunc[S Sample[S]](l *List[S], name string, read func() S) (remove func()) {
	m := l.add(name, func() (S, bool) { return read(), true })
	return func() { l.remove(m) }
}

func (l *List[S]) add(name string, read func() (S, bool)) *member[S] {
	// JSON and metric labels carry only UTF-8. Repairing a name here, and not on
	// the way out, keeps two names that read the same from being two rows.
	m := &member[S]{name: strings.ToValidUTF8(name, "\uFFFD"), read: read}

	l.mu.Lock()
	defer l.mu.Unlock()
	g := l.groups[m.name]
	switch {
	case g == nil:
		if l.groups == nil {
			l.groups = make(map[string]*group[S])
		}
		g = new(group[S])
		l.groups[m.name] = g
	case g.vacancy != nil:
		l.vacant.Remove(g.vacancy)
		g.vacancy = nil
	}
	m.index = len(g.members)
	g.members = append(g.members, m)
	return m
}

func (l *List[S]) remove(m *member[S]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.read == nil {
		return
	}
	defer l.unlist(m) // also if the pool panics
	m.refresh()
}

// unlist hands m's totals to its group. It needs m.mu.
func (l *List[S]) unlist(m *member[S]) {
	m.read = nil

	l.mu.Lock()
	defer l.mu.Unlock()
	g := l.groups[m.name]
	g.gone = g.gone.Plus(m.last)
	end := len(g.members) - 1
	g.members[m.index] = g.members[end]
	g.members[m.index].index = m.index
	g.members = slices.Delete(g.members, end, end+1)
	if end > 0 {
		return
	}
	g.members = nil
	g.vacancy = l.vacant.PushBack(m.name)
	if l.vacant.Len() > maxVacant {
		delete(l.groups, l.vacant.Remove(l.vacant.Front()).(string))
	}
}

// refresh samples the pool, if it is there, and updates m.last. It needs m.mu.
func (m *member[S]) refresh() (s S, ok bool) {
	if m.read == nil {
		return s, false
	}
	if s, ok = m.read(); ok {
		s = s.AtLeast(m.last)
		m.last = s.Totals()
	}
	return s, ok
}

// addTo adds the pool's figures to row, or only its totals if it has gone.
func (m *member[S]) addTo(row *Row[S]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s, ok := m.refresh(); ok {
		row.Pools++
		row.Stats = row.Stats.Plus(s)
	} else {
		row.Stats = row.Stats.Plus(m.last)
	}
}

// A Row is the sum of the pools that share a name.
type Row[S any] struct {
	Name  string
	Pools int // how many exist now; at least 1
	Stats S
}

// Read samples every pool and returns the sums, sorted by name.
func (l *List[S]) Read() []Row[S] {
	type seat struct {
		*member[S]
		row int
	}
	l.mu.Lock()
	names := make([]string, 0, len(l.groups)-l.vacant.Len())
	for name, g := range l.groups {
		if g.vacancy == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	rows, seats := make([]Row[S], 0, len(names)), make([]seat, 0, len(names))
	for _, name := range names {
		g := l.groups[name]
		for _, m := range g.members {
			seats = append(seats, seat{m, len(rows)})
		}
		rows = append(rows, Row[S]{Name: name, Stats: g.gone})
	}
	l.mu.Unlock()

	for _, s := range seats {
		s.addTo(&rows[s.row])
	}
	return slices.DeleteFunc(rows, func(r Row[S]) bool { return r.Pools == 0 })
}
