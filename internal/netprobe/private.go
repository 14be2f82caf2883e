package netprobe

import (
	"net"
	"reflect"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// This file reads two facts that package net keeps to itself. Each field is found
// by name and checked by type; in a Go release that lacks it, the fact is unknown,
// and a test here fails.

// calls tells whether a goroutine is inside Read or Write on a socket. Every
// public way to ask about a deadline would wait for that call to return.
type calls struct{ state *atomic.Uint64 }

// These are mutexRLock and mutexWLock of internal/poll's fdMutex.
const (
	reading = 1 << 1
	writing = 1 << 2
)

func callsOn(raw syscall.RawConn) calls {
	state := fieldAt(reflect.ValueOf(raw), "fd", "pfd", "fdmu", "state")
	if !state.IsValid() || state.Type() != reflect.TypeFor[uint64]() && state.Type() != reflect.TypeFor[atomic.Uint64]() {
		return calls{}
	}
	return calls{(*atomic.Uint64)(state.Addr().UnsafePointer())}
}

func (c calls) known() bool { return c.state != nil }

func (c calls) pending(kinds uint64) bool { return c.known() && c.state.Load()&kinds != 0 }

// rawConn returns nil unless conn has a file descriptor or handle.
func rawConn(conn net.Conn) syscall.RawConn {
	if c, ok := conn.(syscall.Conn); ok {
		if raw, err := c.SyscallConn(); err == nil {
			return raw
		}
	}
	return nil
}

// pipeDeadlinePassed reports whether the read deadline of a net.Pipe has passed.
func pipeDeadlinePassed(conn net.Conn) (passed, known bool) {
	deadline := fieldAt(reflect.ValueOf(conn), "readDeadline")
	if !deadline.IsValid() || deadline.Type().PkgPath() != "net" {
		return false, false
	}
	mu, cancel := pointerTo[sync.Mutex](fieldAt(deadline, "mu")), pointerTo[chan struct{}](fieldAt(deadline, "cancel"))
	if mu == nil || cancel == nil {
		return false, false
	}
	mu.Lock()
	defer mu.Unlock()
	select {
	case <-*cancel:
		return true, true
	default:
		return false, true
	}
}

// fieldAt follows a path of field names through structs and pointers to them. It
// returns an addressable Value, or the zero Value.
func fieldAt(v reflect.Value, path ...string) reflect.Value {
	for _, name := range path {
		if v = reflect.Indirect(v); v.Kind() != reflect.Struct || !v.CanAddr() {
			return reflect.Value{}
		}
		field, ok := v.Type().FieldByName(name)
		if !ok || len(field.Index) > 1 {
			return reflect.Value{}
		}
		v = v.Field(field.Index[0])
	}
	return v
}

// pointerTo returns the address of v, or nil if v is not a T.
func pointerTo[T any](v reflect.Value) *T {
	if !v.IsValid() || v.Type() != reflect.TypeFor[T]() {
		return nil
	}
	return (*T)(unsafe.Pointer(v.UnsafeAddr()))
}
