package engine

import "github.com/repool/repool/internal/check"

// The methods in this file need l.mu.

// shelve puts a batch that holds values on top of the shelf.
//
//go:norace
func (l *Local[T]) shelve(b *batch[T]) {
	if l.shelf == nil {
		l.stocked.Store(true)
	}
	b.next, l.shelf = l.shelf, b
	l.shelved += b.n
	l.shelfBytes += int64(b.bytes)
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
	l.shelfBytes -= int64(b.bytes)
	return b
}

// shelveOne adds one value to the shelf.
//
//go:norace
func (l *Local[T]) shelveOne(it Item[T]) {
	b := l.shelf
	if b == nil || b.age > 0 || b.n == batchLen || b.bytes+it.Size < 0 {
		b = l.empty()
		l.shelve(b)
	}
	b.items[b.n] = it
	if !check.Enabled { // there the ticket orders Put and Get
		given(&b.items[b.n])
	}
	b.n++
	b.bytes += it.Size
	l.shelved++
	l.shelfBytes += int64(it.Size)
}

// unshelveOne takes the newest value from a shelf that has one.
//
//go:norace
func (l *Local[T]) unshelveOne() (it Item[T]) {
	b := l.shelf
	b.n--
	it, b.items[b.n] = b.items[b.n], it
	taken(&b.items[b.n])
	b.bytes -= it.Size
	l.shelved--
	l.shelfBytes -= int64(it.Size)
	if b.n == 0 {
		l.recycle(l.unshelve(&l.shelf))
	}
	return it
}

// empty returns a batch with nothing in it.
//
//go:norace
func (l *Local[T]) empty() *batch[T] {
	b := l.spare
	if b == nil {
		return new(batch[T])
	}
	l.spare, b.next = b.next, nil
	return b
}

// recycle keeps a batch that has been emptied.
//
//go:norace
func (l *Local[T]) recycle(b *batch[T]) {
	b.age = 0
	b.next, l.spare = l.spare, b
}
