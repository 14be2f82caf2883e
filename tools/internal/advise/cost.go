package advise

import "strings"

// A cost is a use of CPU that reuse can save. When a stack shows several, the
// highest is the one: a collector's assist within an allocation within a dial
// is collection.
type cost uint8

const (
	costNone cost = iota
	costDial
	costStart     // starting and ending goroutines
	costScheduler // not saved by reuse, though an ending goroutine runs it
	costYield     // the sweeper's yields, or the user's: the stack no longer says
	costStack     // growing stacks
	costAlloc
	costCollect
	numCosts
)

// costPrefixes lists the starts of function names, from the runtime's source.
// newstack and morestack are absent, as preemption goes through them too.
var costPrefixes = [numCosts][]string{
	costCollect: {
		"runtime.gcBgMarkWorker", "runtime.gcAssistAlloc", "runtime.gcDrain", "runtime.gcStart", "runtime.gcMark",
		"runtime.markroot", "runtime.scanobject", "runtime.scanObject", "runtime.scanSpan",
		"runtime.bgsweep", "runtime.sweepone", "runtime.deductSweepCredit", "runtime.(*mheap).reclaim",
		"runtime.(*sweepLocked).sweep", "runtime.bgscavenge", "runtime.GC", "runtime._GC",
		"runtime.gcWriteBarrier", "gcWriteBarrier", "runtime.wbBufFlush", "runtime.bulkBarrierPreWrite",
		"runtime.wbZero", "runtime.wbMove",
	},
	costAlloc: {
		"runtime.mallocgc", "runtime.newobject", "runtime.newarray", "runtime.makeslice", "runtime.growslice",
		"runtime.makemap", "runtime.makechan", "runtime.(*mheap).alloc.", "runtime.(*mcache).refill",
		"internal/runtime/maps.(*table).rehash", "internal/runtime/maps.(*Map).growTo", "runtime.hashGrow", "runtime.growWork",
		"compress/flate.NewWriter", "compress/flate.NewReader", // they only fill new memory
	},
	costStack:     {"runtime.copystack", "runtime.stackfree"},
	costYield:     {"runtime.gosched_m"},
	costScheduler: {"runtime.schedule"},
	costStart:     {"runtime.newproc", "runtime.goexit0", "runtime.goexit1", "runtime.gdestroy"},
	costDial: {
		"net.Dial", "net.(*Dialer).Dial", "net.(*sysDialer).dial", "crypto/tls.Dial", "crypto/tls.(*Dialer).Dial",
		"crypto/tls.(*Conn).clientHandshake", "net/http.(*Transport).dialConn", "net/http.(*persistConn).addTLS",
		"database/sql.dsnConnector.Connect", "database/sql.(*DB).openNewConnection",
	},
}

func costOf(function string) cost {
	for c, prefixes := range costPrefixes {
		if hasAnyPrefix(function, prefixes...) {
			return cost(c)
		}
	}
	return costNone
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, p := range prefixes {
		if strings.HasPrefix(s, p) {
			return true
		}
	}
	return false
}

// costOfStack returns what the CPU was used for, and whether within a dial.
// A name lookup is no dial, unless a dial asked for it.
func costOfStack(stack []*frame) (c cost, dialling bool) {
	for _, f := range stack {
		if f.cost != costDial {
			c = max(c, f.cost)
		}
		dialling = f.cost == costDial || dialling && f.role != resolver
	}
	if dialling {
		c = max(c, costDial)
	}
	return c, dialling
}
