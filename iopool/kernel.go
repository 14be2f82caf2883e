package iopool

import (
	"io"
	"net"
	"syscall"
)

// This file predicts when packages os and net will have the kernel copy, since
// they do not tell. A wrong yes costs one buffer, and a wrong no some speed.

// A socket is a kind of connection that the kernel can copy from and to.
type socket int

const (
	notStream socket = iota
	tcpStream
	unixStream
)

// socketKind classifies one end of a copy. Types that embed a connection count,
// since they inherit its ReadFrom and WriteTo.
func socketKind(end any) socket {
	c, ok := end.(interface {
		syscall.Conn
		LocalAddr() net.Addr
	})
	if !ok {
		return notStream
	}
	switch addr := c.LocalAddr().(type) {
	case *net.TCPAddr:
		return tcpStream
	case *net.UnixAddr:
		if addr != nil && addr.Net == "unix" {
			return unixStream
		}
	}
	return notStream
}

// asFile returns end if it has a descriptor and is no network connection.
func asFile(end any) (syscall.Conn, bool) {
	if _, ok := end.(net.Conn); ok {
		return nil, false
	}
	f, ok := end.(syscall.Conn)
	return f, ok
}

// unlimited looks through one io.LimitedReader, as packages os and net do.
func unlimited(src io.Reader) (r io.Reader, wasLimited bool) {
	if l, ok := src.(*io.LimitedReader); ok {
		return l.R, true
	}
	return src, false
}

// kernelReads reports whether the kernel could copy from src to a TCP socket.
func kernelReads(src io.Reader) bool {
	src, _ = unlimited(src)
	if f, ok := asFile(src); ok {
		return canSend(f)
	}
	return hasSplice && socketKind(src) != notStream
}

// kernelCopies reports whether io.Copy(dst, src) would leave the work to the kernel.
func kernelCopies(dst io.Writer, src io.Reader) bool {
	from, limited := unlimited(src)
	if _, ok := from.(syscall.Conn); !ok {
		return false
	}
	if to, ok := asFile(dst); ok {
		if f, ok := asFile(from); ok {
			return canCopyRange(to, f)
		}
		return socketKind(from) != notStream && canSpliceTo(to)
	}
	switch socketKind(dst) {
	case tcpStream:
		return kernelReads(src)
	case unixStream: // only the WriteTo of a file or of a TCP connection does it
		return hasSplice && !limited && socketKind(from) != unixStream && kernelReads(src)
	}
	return false
}
