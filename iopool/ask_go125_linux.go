//go:build !go1.26

package iopool

import (
	"os"
	"syscall"

	"github.com/repool/repool"
)

// An asker holds what Go 1.25 would allocate for each question about a file. There
// an os.File is only a pointer to its state, so a copy of one is the same file.
type asker struct {
	file     os.File
	raw      syscall.RawConn  // of file
	call     func(fd uintptr) // puts question, and keeps its answer
	question func(fd int) fileInfo
	answer   fileInfo
}

var askers = repool.Pool[*asker]{
	New: func() *asker {
		a := new(asker)
		a.raw, _ = a.file.SyscallConn() // fails only on a nil pointer
		a.call = func(fd uintptr) { a.answer = a.question(int(fd)) }
		return a
	},
	Reset: func(a *asker) { a.file, a.question, a.answer = os.File{}, nil, fileInfo{} },
}

// askFile is ask without allocation.
func askFile(f *os.File, question func(fd int) fileInfo) fileInfo {
	if f == nil {
		return fileInfo{}
	}
	a := askers.Get()
	defer askers.Put(a)
	a.file, a.question = *f, question
	_ = a.raw.Control(a.call)
	return a.answer
}
