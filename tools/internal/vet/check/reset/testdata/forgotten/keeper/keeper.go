// Package keeper hides a sync.Pool behind an interface.
package keeper

import "sync"

type Pool interface {
	Get() any
	Put(any)
}

type standard struct{ pool sync.Pool }

func New(make func() any) Pool { return &standard{sync.Pool{New: make}} }

func (s *standard) Get() any  { return s.pool.Get() }
func (s *standard) Put(v any) { s.pool.Put(v) }
