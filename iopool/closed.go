package iopool

import (
	"bufio"
	"reflect"
	"sync"
	"unsafe"
)

// The bufio.Reader or Writer of a closed handle may still be in other code's hands,
// which may even Reset it. So it needs a buffer that nothing else has, and package
// bufio cannot be lent one. It becomes a copy of a closed one, whose buffer is then
// swapped for a few bytes of the handle, so that Close allocates nothing.

var (
	closedReader = closedOn(func() *bufio.Reader { return bufio.NewReaderSize(closedStream{}, minReaderSize) })
	closedWriter = closedOn(func() *bufio.Writer {
		w := bufio.NewWriterSize(closedStream{}, 1)
		_ = w.WriteByte(0) // leaves AvailableBuffer no room
		_ = w.Flush()
		return w
	})
)

// closedOn returns a function that makes *b like a result of newClosed, with a
// buffer of its own: buf, unless package bufio has renamed its field.
func closedOn[B bufio.Reader | bufio.Writer](newClosed func() *B) func(b *B, buf []byte) {
	model := sync.OnceValue(newClosed)
	field, ok := reflect.TypeFor[B]().FieldByName("buf")
	if !ok || len(field.Index) != 1 || field.Type != reflect.TypeFor[[]byte]() {
		return func(b *B, _ []byte) { *b = *newClosed() }
	}
	return func(b *B, buf []byte) {
		*b = *model()
		*(*[]byte)(unsafe.Add(unsafe.Pointer(b), field.Offset)) = buf
	}
}

type closedStream struct{}

func (closedStream) Read([]byte) (int, error)  { return 0, ErrClosed }
func (closedStream) Write([]byte) (int, error) { return 0, ErrClosed }
