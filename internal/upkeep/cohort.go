package upkeep

import "weak"

// A cohort is members that joined one after the other. A weak pointer takes longer
// to make than all the rest of a pool, so they share one: each of them keeps the
// cohort alive, and with it the others. Those of a cohort that outlives a
// collection, or sees a sweep, get weak pointers of their own.
type cohort struct {
	members [31]*Member
	n       int
}

// add lists m. The caller holds scheduleSet.mu.
func (s *schedule) add(m *Member) {
	if s.open != nil && s.open.n == len(s.open.members) {
		s.closeCohort()
	}
	if s.open == nil {
		s.open = new(cohort)
	}
	s.open.members[s.open.n] = m
	s.open.n++
	m.setCohort(s.open)
}

// closeCohort lets go of the open cohort. The caller holds scheduleSet.mu.
func (s *schedule) closeCohort() {
	if s.open != nil {
		s.cohorts, s.open = append(s.cohorts, weak.Make(s.open)), nil
	}
}

// disband gives the members of cohorts their own weak pointers: of all cohorts, or
// of those that were closed at the last call, and so have had to outlive a
// collection. The caller holds set.visiting.
func (set *scheduleSet) disband(s *schedule, all bool) {
	set.mu.Lock()
	if s.closeCohort(); all {
		s.older = len(s.cohorts)
	}
	cohorts := s.cohorts[:s.older]
	s.cohorts = append([]weak.Pointer[cohort](nil), s.cohorts[s.older:]...)
	s.older = len(s.cohorts)
	set.mu.Unlock()

	for _, ref := range cohorts {
		if c := ref.Value(); c != nil {
			for _, m := range c.members[:c.n] {
				m.setCohort(nil)
				s.members = append(s.members, weak.Make(m))
			}
		}
	}
}
