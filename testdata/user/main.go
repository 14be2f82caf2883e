// This program uses each pool, so that a test can read the code that it gets.
package main

import "github.com/repool/repool"

var (
	objects repool.Pool[*[4]int]
	list    repool.FreeList[*int]
	slices  repool.SlicePool[byte]
	buffers repool.BufferPool
)

func main() {
	array := objects.Get()
	clear(array[:]) // Go 1.25 and 1.26 fail to compile this if Get is not inlined
	objects.Put(array)
	v, _ := list.Get()
	list.Put(v)
	slices.Put(slices.Get(100))
	buffers.Put(buffers.Get())
}
