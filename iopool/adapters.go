package iopool

import (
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
type WebSocketBufferPool struct{ pool repool.Pool[any] }

var webSocketPools sync.Map // from a size to its *WebSocketBufferPool

// WebSocketBuffers returns the pool for the WriteBufferPool field of an Upgrader
// or a Dialer that has the given WriteBufferSize. A connection then holds a write
// buffer only while it writes. Each size has one pool, as gorilla/websocket asks.
func WebSocketBuffers(writeBufferSize int) *WebSocketBufferPool {
	size := max(writeBufferSize, 0)
	p, ok := webSocketPools.Load(size)
	if !ok {
		p, _ = webSocketPools.LoadOrStore(size, &WebSocketBufferPool{repool.Pool[any]{
			Name:  "iopool.websocket",
			New:   func() any { return nil }, // only the library can make its private type
			Size:  func(v any) int { return bytesIn(reflect.ValueOf(v)) },
			Dirty: true,
		}})
	}
	return p.(*WebSocketBufferPool)
}

// Get returns a value that was Put, or nil if there is none.
func (p *WebSocketBufferPool) Get() any { return p.pool.Get() }

// Put keeps v for a later Get.
func (p *WebSocketBufferPool) Put(v any) { p.pool.Put(v) }

// bytesIn returns the capacity of the slices in v, or in the struct that it is or
// points to.
func bytesIn(v reflect.Value) (n int) {
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Slice:
		return v.Cap() * int(v.Type().Elem().Size())
	case reflect.Struct:
		for i := range v.NumField() {
			if f := v.Field(i); f.Kind() == reflect.Slice {
				n += bytesIn(f)
			}
		}
	}
	return n
}
