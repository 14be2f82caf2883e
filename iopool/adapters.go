package iopool

import (
	"iter"
	"reflect"
	"sync"
	"time"

	"github.com/repool/repool"
)

var proxyBuffers = repool.SlicePool[byte]{Name: "iopool.proxy"}

// A ProxyBufferPool is a [net/http/httputil.BufferPool].
type ProxyBufferPool struct{}

// ProxyBuffers returns the pool for the BufferPool field of a
// [net/http/httputil.ReverseProxy], which otherwise allocates 32 KiB a response.
func ProxyBuffers() ProxyBufferPool { return ProxyBufferPool{} }

// Get returns 32 KiB of zeros. The length matters: given an empty slice of any
// capacity, the proxy makes its own.
func (ProxyBufferPool) Get() []byte { return proxyBuffers.Get(copySize) }

// Put takes back a slice from Get, of any length.
func (ProxyBufferPool) Put(b []byte) { proxyBuffers.Put(b) }

var (
	// Messages can be large, so what a spike leaves goes sooner than by default.
	grpcBuffers = repool.SlicePool[byte]{Name: "iopool.grpc.buffers", IdleTimeout: time.Second}
	grpcHeaders = repool.Pool[*[]byte]{Name: "iopool.grpc.headers", Reset: func(h *[]byte) { *h = nil }}
)

// grpcMinCapacity is the least capacity of a buffer that gRPC gives back.
const grpcMinCapacity = 1<<10 + 1

// A GRPCBufferPool is a BufferPool of package google.golang.org/grpc/mem.
type GRPCBufferPool struct{}

// GRPCBuffers returns a pool for gRPC's messages and frames. Its buffers fit
// more closely than those of gRPC's own pool, which gives 1 MiB for 33 KiB.
func GRPCBuffers() GRPCBufferPool { return GRPCBufferPool{} }

// Get returns a buffer of the given length, zero up to its capacity.
func (GRPCBufferPool) Get(length int) *[]byte {
	b := grpcBuffers.Get(max(length, grpcMinCapacity))[:length]
	h := grpcHeaders.Get()
	*h = b
	return h
}

// Put takes back a buffer, or a prefix of one, and the pointer to it. A nil
// pointer is ignored.
func (GRPCBufferPool) Put(h *[]byte) {
	if h != nil {
		grpcBuffers.Put(*h)
		grpcHeaders.Put(h)
	}
}

// A WebSocketBufferPool is a BufferPool of package github.com/gorilla/websocket.
// Get one from [WebSocketBuffers].
type WebSocketBufferPool struct {
	pool repool.FreeList[any] // only the library can make its private type
}

var webSocketPools sync.Map // from a size to its *WebSocketBufferPool

// WebSocketBuffers returns the pool for the WriteBufferPool field of an Upgrader
// or a Dialer that has the given WriteBufferSize. A connection then holds a write
// buffer only while it writes. Each size has one pool, as gorilla/websocket asks.
func WebSocketBuffers(writeBufferSize int) *WebSocketBufferPool {
	size := max(writeBufferSize, 0)
	p, ok := webSocketPools.Load(size)
	if !ok {
		p, _ = webSocketPools.LoadOrStore(size, &WebSocketBufferPool{repool.FreeList[any]{Name: "iopool.websocket", Size: bytesIn}})
	}
	return p.(*WebSocketBufferPool)
}

// Get returns a value that was Put, or nil if there is none.
func (p *WebSocketBufferPool) Get() any {
	v, _ := p.pool.Get()
	return v
}

// Put zeroes the buffer in v, and keeps v for a later Get.
func (p *WebSocketBufferPool) Put(v any) {
	for buf := range buffersIn(v) {
		clear(buf)
	}
	p.pool.Put(v)
}

func bytesIn(v any) (n int) {
	for buf := range buffersIn(v) {
		n += len(buf)
	}
	return n
}

// buffersIn yields the byte slice that v is or points to, or those in the struct
// that it is or points to, each up to its capacity.
func buffersIn(v any) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		visit := func(f reflect.Value) bool {
			if f.Kind() != reflect.Slice || f.Type().Elem().Kind() != reflect.Uint8 {
				return true
			}
			return yield(f.Bytes()[:f.Cap()])
		}
		value := reflect.Indirect(reflect.ValueOf(v))
		if value.Kind() != reflect.Struct {
			visit(value)
			return
		}
		for i := range value.NumField() {
			if !visit(value.Field(i)) {
				return
			}
		}
	}
}
