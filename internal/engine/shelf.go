package engine

// The methods in this file need l.mu.

// shelve puts a batch on top of the shelf.
//
//go:norace
func (l *Local[T]) shelve(b *batch[T]) {
	if l.shelf == nil {
		l.stocked.Store(true)
	}
	b.next, l.shelf = l.shelf, b
	l.shelved += b.n
	l.shelfBytes += int64(b.bytes())
}

// unshelve removes the batch that link, a pointer within the shelf, points to.
//
//go:norace
func (l *Local[T]) unshelve(link **batch[T]) *batch[T] {
	b := *link
	*link, b.next = b.next, nil
	if l.shelf == nil {
		l.stocked.Store(false)
	}
	l.shelved -= b.n
	l.shelfBytes -= int64(b.bytes())
	return b
}

// shelveOne adds one value to the shelf.
//
//go:norace
func (l *Local[T]) shelveOne(it Item[T], uniformSize int) {
	b := l.shelf
	if b == nil || b.age > 0 || b.n == b.capacity() || b.bytes()+it.Size < 0 {
		b = l.empty(handLen, uniformSize)
		l.shelve(b)
	}
	s := &b.cells[b.n]
	s.ticket, s.value = it.Ticket, it.Value
	b.given(b.n)
	b.n++
	b.cells[b.n].below = s.below + it.Size
	l.shelved++
	l.shelfBytes += int64(it.Size)
}

// unshelveOne takes the newest value from a shelf that has one.
//
//go:norace
func (l *Local[T]) unshelveOne() Item[T] {
	b := l.shelf
	s := &b.cells[b.n-1]
	it := Item[T]{Ticket: s.ticket, Value: s.value, Size: b.bytes() - s.below}
	*s = cell[T]{below: s.below}
	b.n--
	b.taken(b.n)
	l.shelved--
	l.shelfBytes -= int64(it.Size)
	if b.n == 0 {
		l.recycle(l.unshelve(&l.shelf))
	}
	return it
}

// empty returns a batch with nothing in it, and room for at least n values.
// If all values have one size, the cells know their sizes from the start.
//
//go:norace
func (l *Local[T]) empty(n, uniformSize int) *batch[T] {
	for l.spare != nil {
		b := l.spare
		if l.spare, b.next = b.next, nil; b.capacity() >= n {
			return b
		}
	}
	b := &batch[T]{cells: make([]cell[T], n+1)}
	for i := range b.cells {
		b.cells[i].below = i * uniformSize
	}
	return b
}

// recycle keeps a batch that has been emptied.
//
//go:norace
func (l *Local[T]) recycle(b *batch[T]) {
	b.age = 0
	b.next, l.spare = l.spare, b
}
