package park

// This file lets a caller decide who gets a place. A detached place is held, but
// by no worker. Whoever detached it must use it in exactly one call of Attach,
// Resume, StartOn or Free, or a FreeIfOver that reports true.

// Placed reports whether the worker has a place.
func (w *Worker[T]) Placed() bool { return w.placed }

// Detach takes the place from a worker that is not searching.
func (w *Worker[T]) Detach() { w.placed = false }

// Attach gives the worker a detached place, or the one that Resumed announced.
func (w *Worker[T]) Attach() { w.placed = true }

// Resumed delivers a value when the worker, having detached its place, is given
// one: by Resume, or after Enqueue. It must then call Attach.
func (w *Worker[T]) Resumed() <-chan message { return w.wake }

// Resume gives a detached place to a worker that waits on Resumed, and is not
// enqueued. Any goroutine may call it.
func (w *Worker[T]) Resume() { w.wake <- resume }

// Enqueue asks for the next free place, for a worker that waits on Resumed. Such
// workers are served in order, and before any new work. Any goroutine may call it.
func (w *Worker[T]) Enqueue() {
	s := w.set
	s.mu.Lock()
	s.returning.PushBack(w, &w.link)
	s.unlock()
}

// Dequeue undoes Enqueue, or reports false if the worker has been given its
// place. Any goroutine may call it, until the worker has gone on.
func (w *Worker[T]) Dequeue() bool {
	s := w.set
	s.mu.Lock()
	queued := w.link.List() != nil
	w.link.Remove()
	s.unlock()
	return queued
}

// StartOn gives a detached place to an idle or a new worker, with its Task.
func (s *WorkerSet[T]) StartOn(task T) {
	s.mu.Lock()
	s.unlockAndStart(resume, task)
}

// Free makes a detached place a free one.
func (s *WorkerSet[T]) Free() {
	s.mu.Lock()
	s.held--
	s.unlock()
}

// FreeIfOver is Free if more places are held than exist, and reports whether so.
func (s *WorkerSet[T]) FreeIfOver() bool {
	if !s.placeWanted.Load() {
		return false
	}
	s.mu.Lock()
	over := s.held > s.places
	if over {
		s.held--
	}
	s.unlock()
	return over
}
