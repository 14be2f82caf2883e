package engine

// The methods in this file are those of a PerP's shared list. They need p.mu.

// addBatch puts a batch at the front of the list.
//
//go:norace
func (p *PerP[T]) addBatch(b *batch[T]) {
	if p.shared == nil {
		p.hasShared.Store(true)
	}
	b.next, p.shared = p.shared, b
	p.sharedLen += b.n
	p.sharedBytes += int64(b.bytes())
}

// removeBatch removes the batch that link, a pointer within the list, points to.
//
//go:norace
func (p *PerP[T]) removeBatch(link **batch[T]) *batch[T] {
	b := *link
	*link, b.next = b.next, nil
	if p.shared == nil {
		p.hasShared.Store(false)
		p.drains = min(p.drains+1, getsPerReplacement)
	}
	p.sharedLen -= b.n
	p.sharedBytes -= int64(b.bytes())
	return b
}

// addShared adds one value to the list.
//
//go:norace
func (p *PerP[T]) addShared(it Item[T], uniformSize, weight int) {
	b := p.shared
	if b == nil || b.age > 0 || b.n == b.capacity() || b.bytes()+it.Size < 0 {
		b = p.emptyBatch(stackLen, uniformSize)
		p.addBatch(b)
	}
	c := &b.cells[b.n]
	c.ticket, c.value = it.Ticket, it.Value
	b.given(b.n)
	b.n++
	b.cells[b.n].below = c.below + it.Size
	b.valueSize = max(b.valueSize, weight)
	p.sharedLen++
	p.sharedBytes += int64(it.Size)
}

// removeShared takes the newest value from a list that has one.
//
//go:norace
func (p *PerP[T]) removeShared() Item[T] {
	b := p.shared
	c := &b.cells[b.n-1]
	it := Item[T]{Ticket: c.ticket, Value: c.value, Size: b.bytes() - c.below}
	b.n--
	b.taken(b.n)
	*c = cell[T]{below: c.below}
	p.sharedLen--
	p.sharedBytes -= int64(it.Size)
	if b.n == 0 {
		p.recycle(p.removeBatch(&p.shared))
	}
	return it
}

// emptyBatch returns a batch with nothing in it, and room for at least n values.
// If all values have one size, the cells know their sizes from the start.
//
//go:norace
func (p *PerP[T]) emptyBatch(n, uniformSize int) *batch[T] {
	for p.spare != nil {
		b := p.spare
		if p.spare, b.next = b.next, nil; b.capacity() >= n {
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
func (p *PerP[T]) recycle(b *batch[T]) {
	b.age, b.valueSize = 0, 0
	b.next, p.spare = p.spare, b
}
