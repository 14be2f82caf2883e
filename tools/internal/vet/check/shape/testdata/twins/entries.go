package twins

import "sync"

type Entry struct{}

// EntryPool is named, and placed, like the pool in the other file.
type EntryPool struct{ base sync.Pool }

func NewEntryPool() *EntryPool {
	return &EntryPool{sync.Pool{New: func() any { return new(Entry) }}}
}

func (p *EntryPool) Cycle() { p.base.Put(p.base.Get().(*Entry)) }
