package twins

import "sync"

type Block struct{}

// BlockPool is named, and placed, like the pool in the other file.
type BlockPool struct{ base sync.Pool }

func NewBlockPool() *BlockPool {
	return &BlockPool{sync.Pool{New: func() any { return new(Block) }}}
}

func (p *BlockPool) Cycle() { p.base.Put(p.base.Get().(*Block)) }
