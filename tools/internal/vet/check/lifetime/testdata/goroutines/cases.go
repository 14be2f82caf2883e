package goroutines

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

var blocks = sync.Pool{New: func() any { return new([512]byte) }}

func get() *[512]byte { return blocks.Get().(*[512]byte) }

func relay(dst io.Writer, src io.Reader, block *[512]byte, ended chan<- error) {
	_, err := io.CopyBuffer(dst, src, block[:])
	ended <- err
}

func OneOfTwoAwaited(a, b io.ReadWriter) error {
	up, down, ended := get(), get(), make(chan error, 2)
	defer blocks.Put(up)
	defer blocks.Put(down)
	go relay(a, b, up, ended)
	go relay(b, a, down, ended) // want escape
	return <-ended
}

func BothAwaited(a, b io.ReadWriter) error {
	up, down, ended := get(), get(), make(chan error, 2)
	defer blocks.Put(up)
	defer blocks.Put(down)
	go relay(a, b, up, ended)
	go relay(b, a, down, ended)
	<-ended
	return <-ended
}

func AllAwaitedInALoop(a, b io.ReadWriter) {
	first, second, third, ended := get(), get(), get(), make(chan error)
	go relay(a, b, first, ended)
	go relay(b, a, second, ended)
	go relay(b, a, third, ended)
	for range 3 {
		<-ended
	}
	blocks.Put(first)
	blocks.Put(second)
	blocks.Put(third)
}

type upload struct {
	block    *[512]byte
	canceled atomic.Bool
}

func OnlyItsHolderIsTouched(ctx context.Context, r io.Reader) bool {
	u := &upload{block: get()}
	defer blocks.Put(u.block)
	go func() {
		<-ctx.Done()
		u.canceled.Store(true)
	}()
	io.ReadFull(r, u.block[:])
	return u.canceled.Load()
}

type key struct{}

func InADerivedContext(ctx context.Context, audit func(context.Context)) {
	block := get()
	defer blocks.Put(block)
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, key{}, block), time.Second)
	defer cancel()
	go audit(ctx) // want escape
}

var answers = sync.Pool{New: func() any { return make(chan int, 1) }}

func ChannelPutTooSoon(ask func(chan<- int)) int {
	answer := answers.Get().(chan int)
	ask(answer)
	answers.Put(answer)
	return <-answer // want use-after-put
}

type packet struct{ block *[512]byte }

func PutOutOfItsHolder(handle func(*packet)) {
	p := &packet{get()}
	go handle(p) // want escape
	blocks.Put(p.block)
}

func TimerStoppedOrAwaited(w io.Writer, work func()) {
	block, done := get(), make(chan struct{})
	defer blocks.Put(block)
	timer := time.AfterFunc(time.Second, func() {
		w.Write(block[:])
		close(done)
	})
	if work(); !timer.Stop() {
		<-done
	}
}

func TimerMayHaveFired(w io.Writer, work func()) {
	block := get()
	defer blocks.Put(block)
	timer := time.AfterFunc(time.Second, func() { w.Write(block[:]) }) // want escape
	work()
	timer.Stop()
}
