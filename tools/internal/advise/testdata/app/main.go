// Command app runs one workload, and prints its allocation profile. A comment
// "workload: advice" marks the one line that should be listed for it.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"strings"

	"example.com/squeeze"
)

var body = []byte(strings.Repeat("a request's body ", 100))

var workloads = map[string]func(){
	"writer": writer, "encoded": encoded, "wrapped": wrapped, "signer": signer,
	"helper": helper, "field": field, "wrapper": wrapper, "private": private,
	"gzip": compress, "made": madeByHelper, "image": picture,
	"map": inMap, "list": inList, "dropped": dropped, "decoder": decoder,
	"tree": tree, "rows": rows, "lone": lone, "deep": func() { descend(3) },
	"vendored": func() { squeeze.Sum(100 << 10) },
}

func main() {
	runtime.MemProfileRate = 16 << 10
	for range 200 {
		workloads[os.Args[1]]()
	}
	runtime.GC()
	pprof.Lookup("allocs").WriteTo(os.Stdout, 0)
}
