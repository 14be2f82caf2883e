// Package later has storage that something else uses after the function has put it.
package later

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

var blocks = sync.Pool{New: func() any { return new([512]byte) }}

func FirstErrorEndsTheWait(replicas []io.Writer) error {
	b := blocks.Get().(*[512]byte)
	defer blocks.Put(b)
	errs := make(chan error, len(replicas))
	for _, w := range replicas {
		go func() { // want escape
			_, err := w.Write(b[:1])
			errs <- err
		}()
	}
	for range replicas {
		if err := <-errs; err != nil {
			return err
		}
	}
	return nil
}

func EveryAnswerIsAwaited(replicas []io.Writer) (first error) {
	b := blocks.Get().(*[512]byte)
	defer blocks.Put(b)
	errs := make(chan error, len(replicas))
	for _, w := range replicas {
		go func() {
			_, err := w.Write(b[:1])
			errs <- err
		}()
	}
	for range replicas {
		if err := <-errs; err != nil {
			first = err
		}
	}
	return first
}

type Sink interface{ Emit(line []byte) }

type Direct struct{ W io.Writer }

type Queued chan []byte

func (d Direct) Emit(line []byte) { d.W.Write(line) }
func (q Queued) Emit(line []byte) { q <- line }

func OneImplementationSends(s Sink) {
	b := blocks.Get().(*[512]byte)
	s.Emit(b[:1]) // want escape
	blocks.Put(b)
}

func PieceFromAnIterator() []byte {
	b := blocks.Get().(*[512]byte)
	defer blocks.Put(b)
	var last []byte
	for line := range bytes.Lines(b[:8]) {
		last = line // want escape
	}
	return last
}

func InAMultiReader(rest io.Reader) io.Reader {
	b := blocks.Get().(*[512]byte)
	defer blocks.Put(b)
	head := bytes.NewReader(b[:8]) // want escape
	return io.MultiReader(head, rest)
}

var readers = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

func LineBesideTwoOtherResults(from io.Reader) []byte {
	r := readers.Get().(*bufio.Reader)
	defer readers.Put(r)
	r.Reset(from)
	line, _, err := r.ReadLine()
	if err != nil || len(line) == 0 {
		return nil
	}
	return line // want escape
}

type job struct{ attempt int }

var jobs = sync.Pool{New: func() any { return new(job) }}

func AfterALoopThatCountsInAField(failed chan int) {
	j := jobs.Get().(*job)
	defer jobs.Put(j)
	for j.attempt = 0; j.attempt < 3; j.attempt++ {
		time.Sleep(time.Second)
	}
	time.AfterFunc(time.Second, func() { failed <- j.attempt }) // want escape
}

type Stream struct {
	block       *[512]byte
	eof, closed bool
}

func (s *Stream) Read(p []byte) (int, error) {
	if s.eof || s.closed {
		return 0, io.EOF
	}
	n := copy(p, s.block[:1])
	s.eof = true
	blocks.Put(s.block) // want double-put
	return n, nil
}

func (s *Stream) Close() error {
	if !s.closed {
		s.closed = true
		blocks.Put(s.block)
	}
	return nil
}

var errFull, errEmpty = errors.New("full"), errors.New("empty")

// take puts b unless it returns errFull.
func take(b *[512]byte, room int, w io.Writer) error {
	if room < 0 {
		return errFull
	}
	defer blocks.Put(b)
	if room == 0 {
		return errEmpty
	}
	if _, err := w.Write(b[:1]); err != nil {
		return fmt.Errorf("write: %v", err)
	}
	return nil
}

func TheErrorTellsWhoOwnsIt(room int, w io.Writer) {
	b := blocks.Get().(*[512]byte)
	if errors.Is(take(b, room, w), errFull) {
		blocks.Put(b)
	}
}
