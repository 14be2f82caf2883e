// Package resource stands in for the library's package of that name.
package resource

import "context"

type Pool[T any] struct{ _ int }

type Lease[T any] struct {
	value *T
	turn  uint64
}

func (p *Pool[T]) Acquire(context.Context) (Lease[T], error) { return Lease[T]{}, nil }
func (p *Pool[T]) TryAcquire() (Lease[T], bool)              { return Lease[T]{}, true }
func (p *Pool[T]) Do(context.Context, func(T) error) error   { return nil }
func (p *Pool[T]) Close() error                              { return nil }

func (l Lease[T]) Value() T  { return *l.value }
func (l Lease[T]) Release()  {}
func (l Lease[T]) Discard()  {}
func (l Lease[T]) Hijack() T { return *l.value }
