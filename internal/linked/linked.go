// Package linked is a doubly linked list whose links are fields of its elements. So
// it allocates nothing, and any element leaves in constant time. The caller locks.
package linked

// A List holds elements of type *T. The zero value is empty.
type List[T any] struct {
	front, back *Link[T]
	len         int
}

// A Link is the field by which an element is on a list. The zero value is on none.
type Link[T any] struct {
	list       *List[T]
	prev, next *Link[T]
	element    *T
}

// Len returns the number of elements.
func (l *List[T]) Len() int { return l.len }

// Front returns the first element, or nil.
func (l *List[T]) Front() *T { return l.front.get() }

// Back returns the last element, or nil.
func (l *List[T]) Back() *T { return l.back.get() }

// PushBack adds an element at the back, by a link that is on no list.
func (l *List[T]) PushBack(element *T, link *Link[T]) { l.Insert(element, link, nil) }

// Insert is PushBack, but adds the element before that of next, unless next is nil.
func (l *List[T]) Insert(element *T, link, next *Link[T]) {
	toPrev := l.toPrev(next)
	*link = Link[T]{l, *toPrev, next, element}
	*l.toNext(link.prev), *toPrev = link, link
	l.len++
}

// toNext returns the field that points to what follows a link, or to the front.
func (l *List[T]) toNext(link *Link[T]) **Link[T] {
	if link == nil {
		return &l.front
	}
	return &link.next
}

// toPrev returns the field that points to what precedes a link, or to the back.
func (l *List[T]) toPrev(link *Link[T]) **Link[T] {
	if link == nil {
		return &l.back
	}
	return &link.prev
}

// List returns the list that the link is on, or nil.
func (k *Link[T]) List() *List[T] { return k.list }

// Next returns the element that follows, or nil.
func (k *Link[T]) Next() *T { return k.next.get() }

// Remove takes the element off its list, if it is on one.
func (k *Link[T]) Remove() {
	if l := k.list; l != nil {
		*l.toNext(k.prev), *l.toPrev(k.next) = k.next, k.prev
		l.len--
		*k = Link[T]{}
	}
}

func (k *Link[T]) get() *T {
	if k == nil {
		return nil
	}
	return k.element
}
