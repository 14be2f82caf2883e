package bench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/bench/result"
)

// A member is one benchmark of one binary at one GOMAXPROCS.
type member struct {
	*result.Benchmark
	place  int // in result.Benchmarks
	binary *binary
	trial  result.Sample // from the single iteration that listed it
	cost   time.Duration // a guess at the clock time of that iteration, set-up and all
	pace   pace
}

// once returns the time of one iteration, as the trial gave it.
func (m *member) once() time.Duration {
	return time.Duration(min(m.trial.Values[result.Time], float64(time.Hour)))
}

// A comparison sets B against A. It uses their first samples, as many as rounds:
// a member that leaves the rounds never comes back, so those are always pairs.
type comparison struct {
	a, b    *member
	scaling bool // they differ in GOMAXPROCS
	shown   bool // it has rows in the results
	rounds  int
	settled bool
}

// A group is the members that are compared with one another, and so take their
// turns in the same rounds.
type group struct {
	members     []*member
	comparisons []*comparison
	calibrated  bool
	spent       time.Duration // on calibrating it and on its rounds
}

// plan lists the benchmarks and decides what is compared with what.
func (s *session) plan(ctx context.Context, binaries []*binary) error {
	if err := s.listMembers(ctx, binaries); err != nil {
		return err
	}
	if len(s.members) == 0 {
		return fmt.Errorf("no benchmark in %s matches -bench %s", cmp.Or(strings.Join(s.packages, " "), "this directory"), s.pattern)
	}
	var pairs [][2]int
	var err error
	switch {
	case s.twoTrees:
		pairs, err = s.pairSides()
		pairs = s.affected(ctx, pairs)
	case s.variants != nil:
		s.result.A, s.result.B = s.variants[0], strings.Join(s.variants[1:], ", ")
		pairs, err = s.result.PairVariants(s.variants)
	default:
		s.result.A, s.result.B = fmt.Sprintf("GOMAXPROCS %d", s.procs[0]), "the GOMAXPROCS that ends each name"
	}
	if err != nil {
		return err
	}
	var comparisons []*comparison
	for _, p := range pairs {
		comparisons = append(comparisons, &comparison{a: s.members[p[0]], b: s.members[p[1]], shown: true})
	}
	s.formGroups(append(comparisons, s.pairProcs(pairs)...))
	return nil
}

// listMembers runs each benchmark once, which is the only way to learn the
// names of sub-benchmarks.
func (s *session) listMembers(ctx context.Context, binaries []*binary) error {
	procs := s.procs
	if len(procs) == 0 {
		procs = []int{0}
	}
	for _, b := range binaries {
		s.progress.Showf("listing the benchmarks of %s in %s", b.pkg, b.tree.label)
		for _, n := range procs {
			start := s.now()
			readings, err := s.execute(ctx, invocation{binary: b, procs: n, pace: pace{1, 1}})
			if err != nil {
				return err
			}
			share := s.now().Sub(start) / time.Duration(max(len(readings), 1))
			uses := map[string]int{}
			for _, r := range readings {
				uses[r.name]++
			}
			for _, r := range readings {
				if uses[r.name] != 1 { // a package and its external tests may each have one
					if uses[r.name] > 1 {
						s.result.Warnf("%s of %s is left out: %s has two benchmarks of that name", r.name, b.pkg, b.tree.label)
					}
					uses[r.name] = 0
					continue
				}
				benchmark := &result.Benchmark{
					Name: r.name + result.ProcsSuffix(n), Package: b.pkg, Side: b.tree.side, Procs: n, Samples: []result.Sample{},
				}
				s.members = append(s.members, &member{Benchmark: benchmark, place: len(s.members), binary: b, trial: r.Sample, cost: share})
				s.result.Benchmarks = append(s.result.Benchmarks, benchmark)
			}
		}
	}
	return nil
}

// An identity is what tells one member from the rest.
type identity struct {
	pkg, side, stem string
	procs           int
}

func (m *member) identity() identity { return identity{m.Package, m.Side, m.Stem(), m.Procs} }

// pairSides pairs each benchmark of the commit with its like in the working tree.
func (s *session) pairSides() ([][2]int, error) {
	places := map[identity]int{}
	for _, m := range s.members {
		places[m.identity()] = m.place
	}
	var pairs [][2]int
	for _, m := range s.members {
		like := m.identity()
		if like.side = result.BaseSide; m.Side == result.BaseSide {
			like.side = result.WorkSide
		}
		if other, ok := places[like]; !ok {
			s.result.WarnOneSide(m.Name+" of "+m.Package, m.binary.tree.label)
		} else if m.Side == result.WorkSide {
			pairs = append(pairs, [2]int{other, m.place})
		}
	}
	if len(pairs) == 0 {
		return nil, fmt.Errorf("no benchmark is in both %s and %s:\n%s", s.result.A, s.result.B, strings.Join(s.result.Warnings, "\n"))
	}
	return pairs, nil
}

// pairProcs sets each member of the pairs against itself at its least
// GOMAXPROCS. Without pairs it takes every member, and these are the results.
func (s *session) pairProcs(pairs [][2]int) []*comparison {
	wanted := map[int]bool{}
	for _, p := range pairs {
		wanted[p[0]], wanted[p[1]] = true, true
	}
	var comparisons []*comparison
	least := map[identity]*member{}
	for _, m := range s.members {
		id := m.identity()
		id.procs = 0
		switch {
		case len(pairs) > 0 && !wanted[m.place]:
		case least[id] == nil:
			least[id] = m
		default:
			comparisons = append(comparisons, &comparison{a: least[id], b: m, scaling: true, shown: len(pairs) == 0})
		}
	}
	slices.SortStableFunc(comparisons, func(x, y *comparison) int { return x.a.place - y.a.place })
	return comparisons
}

// formGroups puts comparisons that share a member into one group.
func (s *session) formGroups(comparisons []*comparison) {
	leader := make([]int, len(s.members))
	for i := range leader {
		leader[i] = i
	}
	find := func(m *member) int {
		i := m.place
		for leader[i] != i {
			i = leader[i]
		}
		return i
	}
	for _, c := range comparisons {
		leader[find(c.b)] = find(c.a)
	}
	groups := map[int]*group{}
	for _, c := range comparisons {
		g := groups[find(c.a)]
		if g == nil {
			g = &group{}
			groups[find(c.a)], s.groups = g, append(s.groups, g)
		}
		g.comparisons = append(g.comparisons, c)
	}
	for _, m := range s.members {
		if g := groups[find(m)]; g != nil {
			g.members = append(g.members, m)
			g.spent += m.once() // so that the quick ones go first
		}
	}
}
