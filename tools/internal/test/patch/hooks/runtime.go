//go:build ignore

// This file joins package runtime. With -race, the compiler calls the runtime
// before each memory access. These functions take those calls, look the address
// up in a table of marked memory, and pass them on to the race detector. What
// to mark, and what a use of it means, is for package watch to say.

package runtime

import (
	"internal/runtime/sys"
	"unsafe"
)

// poolwatchG is a field of each goroutine, which alone touches it. Package watch
// declares the same struct.
type poolwatchG struct {
	hidden bool   // package watch is running, unseen by the race detector
	making uint32 // the time for what is allocated inside a pool's New, or 0
	miss   uint32 // the last Get that returned nothing
	test   uint32 // inherited by new goroutines
}

// A poolwatchBirth tells when an object was allocated. Package watch declares
// the same struct.
type poolwatchBirth struct{ time, get uint32 }

// A poolwatchChunk describes 4 MiB of heap, in cells of 8 bytes. Package watch
// writes the marks of live objects under its lock, and the allocator clears
// those of a new one.
type poolwatchChunk struct {
	marks  [poolwatchCells]uint32         // id<<poolwatchID | poolwatchFlipped | a bit for each marked byte
	births [poolwatchCells]poolwatchBirth // at the first cell of each object
	pages  [1 << 22 / poolwatchPage]bool  // whether a page may have marks
}

const (
	poolwatchCells   = 1 << 22 / 8
	poolwatchPage    = 4096
	poolwatchFlipped = 1 << 8 // the cell's bytes are inverted
	poolwatchID      = 9
)

var (
	poolwatchChunks [1 << 16]*poolwatchChunk // the race detector confines the heap to less than these cover
	poolwatchNow    uint32                   // the number of Gets so far
)

//go:linkname poolwatchUsed
func poolwatchUsed(addr uintptr, write bool)

//go:nosplit
func poolwatchChunkOf(addr uintptr) *poolwatchChunk {
	return poolwatchChunks[addr>>22%uintptr(len(poolwatchChunks))]
}

//go:nosplit
func (c *poolwatchChunk) mark(addr uintptr) *uint32 { return &c.marks[addr/8%poolwatchCells] }

//go:nosplit
func (c *poolwatchChunk) page(addr uintptr) *bool {
	return &c.pages[addr/poolwatchPage%uintptr(len(c.pages))]
}

// poolwatchGrow is told of each new range of the heap.
func poolwatchGrow(addr, size uintptr) {
	for a := addr; a < addr+size; a += 1 << 22 {
		c := sysAllocOS(unsafe.Sizeof(poolwatchChunk{}), "pool watch")
		if c == nil {
			throw("out of memory for repool test")
		}
		*(*uintptr)(unsafe.Pointer(&poolwatchChunks[a>>22%uintptr(len(poolwatchChunks))])) = uintptr(c)
	}
}

// poolwatchMalloc is told of each new object and stack.
func poolwatchMalloc(addr, size uintptr) {
	if poolwatchNow == 0 || size == 0 {
		return
	}
	if s := spanOfHeap(addr); s != nil {
		addr, size = s.objBase(addr), s.elemsize
		g := &getg().poolwatch
		birth := poolwatchBirth{g.making, g.miss}
		if birth.time == 0 {
			birth.time = poolwatchNow
		}
		poolwatchChunkOf(addr).births[addr/8%poolwatchCells] = birth
	}
	for end := addr + size; addr < end; {
		n := min(end-addr, poolwatchPage-addr%poolwatchPage)
		if c := poolwatchChunkOf(addr); c != nil && *c.page(addr) {
			memclrNoHeapPointers(unsafe.Pointer(c.mark(addr)), n/8*4)
			*c.page(addr) = n < poolwatchPage
		}
		addr += n
	}
}

// poolwatchMask returns the bits of addr's cell for the bytes from addr to end.
//
//go:nosplit
func poolwatchMask(addr, end uintptr) uint32 {
	return (uint32(1)<<min(end-addr, 8-addr%8) - 1) << (addr % 8)
}

// poolwatchCheck reports an access to package watch if it touches marked memory.
// It returns false if the race detector is not to hear of the access.
//
//go:nosplit
func poolwatchCheck(addr, size uintptr, write bool) bool {
	gp := getg()
	if gp.poolwatch.hidden {
		return false
	}
	for end := addr + size; addr < end && racearenastart <= addr && addr < racearenaend; {
		c := poolwatchChunkOf(addr)
		if c == nil || !*c.page(addr) {
			addr += poolwatchPage - addr%poolwatchPage
			continue
		}
		if m := *c.mark(addr); m != 0 && m&poolwatchMask(addr, end) != 0 {
			poolwatchUsed(addr, write)
			break
		}
		addr += 8 - addr%8
	}
	return true
}

func poolwatchString(s string) {
	poolwatchCheck(uintptr(unsafe.Pointer(unsafe.StringData(s))), uintptr(len(s)), false)
}

// poolwatchPlain is the usual case of poolwatchCheck for one byte, small enough
// to be inlined: the byte has no mark, and the race detector is to hear of it.
//
//go:nosplit
func poolwatchPlain(addr uintptr) bool {
	c := poolwatchChunkOf(addr)
	return !getg().poolwatch.hidden && (c == nil || !*c.page(addr) || *c.mark(addr) == 0)
}

//go:linkname __tsan_read __tsan_read
//go:linkname __tsan_write __tsan_write
//go:linkname __tsan_read_range __tsan_read_range
//go:linkname __tsan_write_range __tsan_write_range
var __tsan_read, __tsan_write, __tsan_read_range, __tsan_write_range byte

//go:nosplit
func raceread(addr uintptr) {
	if isvalidaddr(unsafe.Pointer(addr)) && (poolwatchPlain(addr) || poolwatchCheck(addr, 1, false)) {
		racecall(&__tsan_read, getg().racectx, addr, sys.GetCallerPC(), 0)
	}
}

//go:nosplit
func racewrite(addr uintptr) {
	if isvalidaddr(unsafe.Pointer(addr)) && (poolwatchPlain(addr) || poolwatchCheck(addr, 1, true)) {
		racecall(&__tsan_write, getg().racectx, addr, sys.GetCallerPC(), 0)
	}
}

//go:nosplit
func racereadrange(addr, size uintptr) {
	if isvalidaddr(unsafe.Pointer(addr)) && poolwatchCheck(addr, size, false) {
		racecall(&__tsan_read_range, getg().racectx, addr, size, sys.GetCallerPC())
	}
}

//go:nosplit
func racewriterange(addr, size uintptr) {
	if isvalidaddr(unsafe.Pointer(addr)) && poolwatchCheck(addr, size, true) {
		racecall(&__tsan_write_range, getg().racectx, addr, size, sys.GetCallerPC())
	}
}

//go:nosplit
func racereadpc(addr unsafe.Pointer, callpc, pc uintptr) {
	if poolwatchCheck(uintptr(addr), 1, false) {
		tsanreadpc(addr, callpc, pc)
	}
}

//go:nosplit
func racewritepc(addr unsafe.Pointer, callpc, pc uintptr) {
	if poolwatchCheck(uintptr(addr), 1, true) {
		tsanwritepc(addr, callpc, pc)
	}
}

// The rest is for package watch, which documents it.

//go:linkname poolwatchHide
func poolwatchHide() *poolwatchG {
	gp := getg()
	if gp.poolwatch.hidden || gp != gp.m.curg || gp.m.locks != 0 || gp.m.mallocing != 0 {
		return nil
	}
	gp.poolwatch.hidden = true
	RaceDisable()
	return &gp.poolwatch
}

//go:linkname poolwatchShow
func poolwatchShow() {
	RaceEnable()
	getg().poolwatch.hidden = false
}

//go:linkname poolwatchTick
func poolwatchTick() uint32 {
	poolwatchNow++
	return poolwatchNow
}

//go:linkname poolwatchEndNew
func poolwatchEndNew(making uint32) { getg().poolwatch.making = making }

//go:linkname poolwatchGetenv
func poolwatchGetenv(name string) string { return gogetenv(name) }

//go:linkname poolwatchCallers
//go:noinline
func poolwatchCallers(pcs []uintptr) int {
	if tracefpunwindoff() || getg().m.hasCgoOnStack() {
		return callers(1, pcs)
	}
	return fpTracebackPCs(unsafe.Pointer(getfp()), pcs)
}

//go:linkname poolwatchBirthOf
func poolwatchBirthOf(addr uintptr) *poolwatchBirth {
	s := spanOfHeap(addr)
	if s == nil {
		return nil
	}
	addr = s.objBase(addr)
	return &poolwatchChunkOf(addr).births[addr/8%poolwatchCells]
}

//go:linkname poolwatchMarkAt
func poolwatchMarkAt(addr uintptr) uint32 {
	if m := *poolwatchChunkOf(addr).mark(addr); m&(1<<(addr%8)) != 0 {
		return m >> poolwatchID
	}
	return 0
}

//go:linkname poolwatchMark
func poolwatchMark(addr, size uintptr, id uint32, flip uintptr) {
	s := spanOfHeap(addr)
	if s == nil {
		return
	}
	end := min(addr+size, s.objBase(addr)+s.elemsize)
	for flip = min(addr+flip, end); addr < end; {
		c := poolwatchChunkOf(addr)
		*c.page(addr) = true
		for stop := min(end, addr+poolwatchPage-addr%poolwatchPage); addr < stop; addr += 8 - addr%8 {
			m, mask := c.mark(addr), uint32(0xff)
			if addr%8 != 0 || addr+8 > end {
				mask = poolwatchMask(addr, end)
			} else if addr+8 <= flip && *m&poolwatchFlipped == 0 {
				poolwatchFlip(addr, m)
			}
			*m = id<<poolwatchID | *m&(1<<poolwatchID-1) | mask
		}
	}
}

func poolwatchFlip(addr uintptr, mark *uint32) {
	*mark ^= poolwatchFlipped
	word := (*uint64)(unsafe.Pointer(addr))
	*word = ^*word
}

//go:linkname poolwatchRestore
func poolwatchRestore(addr uintptr, unmark bool) {
	s := spanOfHeap(addr)
	addr -= addr % 8
	first := *poolwatchChunkOf(addr).mark(addr)
	if s == nil || first == 0 || !unmark && first&poolwatchFlipped == 0 {
		return
	}
	same := func(a uintptr) bool { return *poolwatchChunkOf(a).mark(a)>>poolwatchID == first>>poolwatchID }
	base := s.objBase(addr)
	for addr > base && same(addr-8) {
		addr -= 8
	}
	for ; addr < base+s.elemsize && same(addr); addr += 8 {
		m := poolwatchChunkOf(addr).mark(addr)
		if *m&poolwatchFlipped != 0 {
			poolwatchFlip(addr, m)
		}
		if unmark {
			*m = 0
		}
	}
}

//go:linkname poolwatchProbe
func poolwatchProbe(addr, size uintptr) (raced bool) {
	before := RaceErrors()
	racecall(&__tsan_write_range, getg().racectx, addr, size, sys.GetCallerPC())
	racecall(&__tsan_malloc, 0, 0, addr, size) // forgets the write
	return RaceErrors() != before
}
