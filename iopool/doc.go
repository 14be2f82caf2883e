// Package iopool has ready-made pools for what Go services allocate most: copy
// buffers, bufio readers and writers, compressors, and request bodies. It also
// fills the pool hooks of httputil.ReverseProxy, gRPC and gorilla/websocket.
//
// Each helper gives the same bytes as the standard call that it replaces. Most
// return a handle, whose Close gives the pooled memory back:
//
//   - Close never closes the reader or writer underneath.
//   - Close may be called again, from several goroutines, and after an error.
//   - After Close a handle fails with [ErrClosed]. It is never reused, so it
//     cannot touch the next user's stream.
//   - A writer also has Abort, which gives the memory back and writes nothing more.
//   - A handle that is not closed is left to the garbage collector.
//   - Nothing idle keeps a user's reader, writer, error or header alive.
//   - No slice that a user's code is given has another user's bytes, up to its capacity.
//
// The pools are shared by the whole program, and let go of what is not in
// demand. Package poolstats lists them under names that begin with "iopool.".
package iopool

import "errors"

// ErrClosed is the error from a handle that is used after Close.
var ErrClosed = errors.New("iopool: use after Close")
