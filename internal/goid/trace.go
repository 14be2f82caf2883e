//go:build !(amd64 || arm64) || !gc || purego || repoolportable

package goid

import (
	"bytes"
	"runtime"
	"strconv"
	"sync"
)

// headers saves an allocation a call: what runtime.Stack writes to escapes.
var headers = sync.Pool{New: func() any { return new([64]byte) }}

func current() ID {
	buf := headers.Get().(*[64]byte)
	defer headers.Put(buf)
	header := buf[:runtime.Stack(buf[:], false)] // "goroutine 18 [running]:"
	digits, _, _ := bytes.Cut(bytes.TrimPrefix(header, []byte("goroutine ")), []byte(" "))
	n, err := strconv.ParseUint(string(digits), 10, 64)
	if err != nil {
		panic("repool: no goroutine number in the stack trace " + strconv.Quote(string(header)))
	}
	return ID(n)
}
