// Package indirect has faults that show only by way of a handler, a variable or a field.
package indirect

import (
	"log"
	"sync"
)

type frame struct{ data []byte }

func newFrame() *frame { return &frame{data: make([]byte, 64)} }

var (
	makeFrame = newFrame
	frames    = sync.Pool{New: func() any { return makeFrame() }}
)

func MadeThroughAVariable() []byte {
	f := frames.Get().(*frame)
	defer frames.Put(f)
	return f.data // want escape
}

func LoggedAfterAPanic(handle func([]byte)) {
	f := frames.Get().(*frame)
	defer func() {
		frames.Put(f)
		if recover() != nil {
			log.Printf("%x", f.data) // want use-after-put
		}
	}()
	handle(f.data)
}

func PutOnlyAfterAPanic(handle func([]byte)) {
	f := frames.Get().(*frame)
	defer func() {
		if recover() != nil {
			frames.Put(f)
		}
	}()
	handle(f.data)
	frames.Put(f)
}
