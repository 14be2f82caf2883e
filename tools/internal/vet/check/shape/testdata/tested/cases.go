// Package tested is correct, and has tests that give it what it must refuse.
package tested

import "sync"

var frames = sync.Pool{New: func() any { return new(make([]byte, 4)) }}

func Send(data []byte, fits func([]byte) bool) {
	if frame, ok := frames.Get().(*[]byte); ok && fits(data) {
		copy((*frame)[:len(data)], data)
		frames.Put(frame)
	}
}
