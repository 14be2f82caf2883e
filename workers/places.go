package workers

// This file decides what becomes of the places that a scope has reserved. The
// caller of each function holds waits.mu.

func (ws *waits) reserve(s *scope, places int) {
	s.reserved += places
	ws.vacating -= int64(places)
}

// assign puts the reserved places of s to use, as far as the invariant of [waits]
// allows. It follows every change to s. If eager, s uses a surplus for its own
// tasks, and otherwise lets all the pool's work compete for it.
func (ws *waits) assign(s *scope, eager bool) {
	ws.shed(s)
	for s.reserved > 0 {
		surplus, kept := s.surplus(), s.reserved <= s.keepers
		if len(s.waiters) > 0 && s.queue != nil && (eager || kept || surplus <= len(s.lenders)) {
			ws.start(s)
		} else if surplus > 0 && len(s.lenders) > 0 {
			ws.repay(s)
		} else if surplus > 0 && !kept {
			ws.free(s)
		} else {
			break
		}
	}
	ws.update(s)

	// Several tasks that wait for one future have more places than it needs, unless
	// it waits for a fan-out in turn. They lend them to that, and to nothing else.
	if s.reserved == 0 {
		ws.borrow(s)
		return
	}
	for t := ws.awaited.Front(); t != nil && s.reserved > 0; {
		next := t.link.Next()
		ws.borrow(t)
		t = next
	}
}

// update brings what is derived from the state of s up to date.
func (ws *waits) update(s *scope) {
	if watched := len(s.waiters)+len(s.lenders) > 0; watched != s.watched.Load() {
		s.watched.Store(watched)
	}
	ws.file(s)
	if s.reserved == 0 {
		delete(ws.idle, s)
		return
	}
	if ws.idle == nil {
		ws.idle = make(map[*scope]struct{})
	}
	ws.idle[s] = struct{}{}
}

// shed gives up reserved places while more are held than Max allows.
func (ws *waits) shed(s *scope) {
	for s.reserved > 0 && ws.pool.workers.FreeIfOver() {
		ws.reserve(s, -1)
	}
}

// start runs the oldest task of s in one of its reserved places.
func (ws *waits) start(s *scope) {
	ws.reserve(s, -1)
	task := ws.take(s)
	if w := ws.finisher; w != nil {
		ws.finisher, w.Task = nil, task
		w.Attach()
	} else {
		ws.pool.workers.StartOn(task)
	}
}

// free leaves one of the reserved places of s to any work.
func (ws *waits) free(s *scope) {
	ws.reserve(s, -1)
	if w := ws.finisher; w != nil {
		ws.finisher = nil
		w.Attach()
	} else {
		ws.pool.workers.Free()
	}
}

// borrow starts tasks of s in the reserved places of scopes that depend on it.
func (ws *waits) borrow(s *scope) {
	for len(ws.idle) > 0 && s.queue != nil {
		ws.searches++
		lender := ws.lenderFor(s)
		if lender == nil {
			return
		}
		if ws.shed(lender); lender.reserved > 0 {
			ws.reserve(lender, -1)
			ws.reserve(s, 1)
			s.lenders = append(s.lenders, lender)
			ws.start(s)
		}
		ws.update(lender)
	}
}

// lenderFor returns a scope with a reserved place and a task that waits for s,
// directly or through others; or nil.
func (ws *waits) lenderFor(s *scope) *scope {
	s.search = ws.searches
	for _, w := range s.waiters {
		from := w.from
		if from == nil || from.search == ws.searches {
			continue
		}
		if from.reserved > 0 {
			return from
		}
		if lender := ws.lenderFor(from); lender != nil {
			return lender
		}
	}
	return nil
}

// repay returns one of the reserved places of s to a scope that lent it one.
func (ws *waits) repay(s *scope) {
	last := len(s.lenders) - 1
	lender := s.lenders[last]
	s.lenders[last], s.lenders = nil, s.lenders[:last]
	ws.reserve(s, -1)
	ws.update(s)
	ws.reserve(lender, 1)
	if lender.enqueued > 0 {
		ws.resumeReady(lender)
	}
	ws.assign(lender, true)
}
