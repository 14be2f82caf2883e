//go:build ignore

// This file joins package sync, whose own Get and Put are renamed.

package sync

import "unsafe"

//go:linkname poolwatchGet
func poolwatchGet(state *unsafe.Pointer, name string, create func() any) (x any, watched bool)

//go:linkname poolwatchPut
func poolwatchPut(state *unsafe.Pointer, name string, create func() any, x any) (watched bool)

//go:noinline
func (p *Pool) Get() any {
	if x, watched := poolwatchGet(&p.watch, "", p.New); watched {
		return x
	}
	return p.plainGet()
}

//go:noinline
func (p *Pool) Put(x any) {
	if x != nil && !poolwatchPut(&p.watch, "", p.New, x) {
		p.plainPut(x)
	}
}
