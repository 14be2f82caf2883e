// Package repool stands in for the library, which this module may not import.
// Its pools have the same signatures, and keep nothing.
package repool

import (
	"bytes"
	"time"
)

type Pool[T any] struct {
	Name        string
	New         func() T
	Reset       func(T)
	Dirty       bool
	Unchecked   bool
	Size        func(T) int
	MaxSize     int
	MaxBytes    int64
	IdleTimeout time.Duration
}

func (p *Pool[T]) Get() T { return p.New() }
func (p *Pool[T]) Put(T)  {}
func (p *Pool[T]) Clear() {}

type FreeList[T any] struct {
	Name     string
	MaxBytes int64
}

func (l *FreeList[T]) Get() (v T, ok bool) { return v, false }
func (l *FreeList[T]) Put(T)               {}

type SlicePool[E any] struct {
	Name     string
	Dirty    bool
	MaxSize  int
	MaxBytes int64
}

func (p *SlicePool[E]) Get(n int) []E            { return make([]E, n) }
func (p *SlicePool[E]) Put([]E)                  {}
func (p *SlicePool[E]) Grow(s []E, n int) []E    { return append(s, make([]E, n)...)[:len(s)] }
func (p *SlicePool[E]) Append(s []E, v ...E) []E { return append(s, v...) }

type BufferPool struct {
	Name     string
	MaxSize  int
	MaxBytes int64
	Wipe     bool
	Dirty    bool
}

func (p *BufferPool) Get() *bytes.Buffer { return new(bytes.Buffer) }
func (p *BufferPool) Put(*bytes.Buffer)  {}
