package netprobe

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"io"
	"net"
	"net/textproto"
	"reflect"
	"slices"
)

// maxLayers ends the search among connections that point to each other, as the
// two ends of one in memory may.
const maxLayers = 32

// layers is what a connection is made of. A wrapper seldom says what it wraps, so
// the parts are found in its fields, unexported ones too.
type layers struct {
	bottom  net.Conn // what carries the bytes; nil if there is nothing to ask
	wrapped bool     // the bottom is not the connection itself

	tls        *tls.Conn       // the outermost
	tlsBuffers []buffer        // what TLS has taken from the layer below it
	readers    []*bufio.Reader // of the wrappers
	buffers    []buffer        // of the wrappers; they may be for anything

	// A wrapper has a channel that carries data, the mark of a goroutine that reads
	// for it. This counts only where calls cannot tell.
	hasChannel bool
}

// A buffer is a *bytes.Buffer, a *bytes.Reader or a *byteSlice.
type buffer interface{ Len() int }

type byteSlice []byte

func (s *byteSlice) Len() int { return len(*s) }

func holdsBytes(b buffer) bool { return b.Len() > 0 }

func (l *layers) readersHoldBytes() bool {
	return slices.ContainsFunc(l.readers, func(r *bufio.Reader) bool { return r.Buffered() > 0 })
}

// layersOf takes conn apart. If it does not rest on exactly one connection, it is
// its own bottom.
func layersOf(conn net.Conn) layers {
	var s search
	s.visit(conn)
	switch {
	case s.unaskable:
		return layers{}
	case len(s.bottoms) != 1 || s.visits > maxLayers:
		return layers{bottom: conn}
	}
	s.bottom, s.wrapped = s.bottoms[0], s.visits > 1
	return s.layers
}

type search struct {
	layers
	bottoms   []net.Conn
	visits    int
	unaskable bool
}

// parts is what the fields of one connection hold.
type parts struct {
	conns      []net.Conn
	readers    []*bufio.Reader
	buffers    []buffer
	hasChannel bool

	// It embeds a nil connection, as a test's stand-in does, so its methods panic.
	// Or it reads from an io.Pipe, where no deadline can end a Read.
	unaskable bool
}

func (s *search) visit(conn net.Conn) {
	if s.visits++; s.visits > maxLayers {
		return
	}
	found := partsOf(conn)
	s.unaskable = s.unaskable || found.unaskable
	if len(found.conns) == 0 {
		if !slices.ContainsFunc(s.bottoms, func(c net.Conn) bool { return same(c, conn) }) {
			s.bottoms = append(s.bottoms, conn)
		}
		return
	}
	if c, ok := conn.(*tls.Conn); ok {
		if s.tls == nil {
			s.tls = c
		}
		// Its slices are keys and certificates.
		s.tlsBuffers = append(s.tlsBuffers, slices.DeleteFunc(found.buffers, isSlice)...)
	} else {
		s.readers = append(s.readers, found.readers...)
		s.buffers = append(s.buffers, found.buffers...)
		s.hasChannel = s.hasChannel || found.hasChannel
	}
	for _, inner := range found.conns {
		s.visit(inner)
	}
}

func isSlice(b buffer) bool {
	_, ok := b.(*byteSlice)
	return ok
}

func partsOf(conn net.Conn) (found parts) {
	v := reflect.Indirect(reflect.ValueOf(conn))
	switch {
	case !v.IsValid():
		return parts{unaskable: true}
	case v.Kind() != reflect.Struct || v.Type().PkgPath() == "net":
		return parts{}
	case !v.CanAddr():
		addressable := reflect.New(v.Type()).Elem()
		addressable.Set(v)
		v = addressable
	}
	found.addFields(v)
	if w, ok := conn.(interface{ NetConn() net.Conn }); ok && len(found.conns) == 0 && !found.unaskable {
		found.addReader(w.NetConn())
	}
	return found
}

// addFields reads only the fields that are declared as readers. Others may be
// changing under a lock that is not ours.
func (p *parts) addFields(v reflect.Value) {
	for i := range v.NumField() {
		field := v.Type().Field(i)
		address := reflect.NewAt(field.Type, v.Field(i).Addr().UnsafePointer())
		switch value := address.Elem(); value.Kind() {
		case reflect.Struct:
			switch r := address.Interface().(type) {
			case *net.TCPConn, *net.UnixConn, *net.UDPConn, *tls.Conn, *bufio.Reader, *bytes.Buffer, *bytes.Reader:
				p.addReader(r.(io.Reader))
			default: // it is no layer, but a part of this one
				p.addFields(value)
			}
		case reflect.Slice:
			if b, ok := address.Interface().(*[]byte); ok {
				p.buffers = append(p.buffers, (*byteSlice)(b))
			}
		case reflect.Chan:
			p.hasChannel = p.hasChannel || deliversData(field.Type)
		case reflect.Interface, reflect.Pointer:
			p.addTextReader(address.Interface())
			if !field.Type.Implements(reflect.TypeFor[io.Reader]()) {
				continue
			}
			if !value.IsNil() {
				p.addReader(value.Interface().(io.Reader))
			} else if field.Anonymous && field.Type.Implements(reflect.TypeFor[net.Conn]()) {
				p.unaskable = true
			}
		}
	}
}

// addTextReader looks into a field of package textproto, whose readers have no Read.
func (p *parts) addTextReader(field any) {
	if r, ok := field.(**textproto.Reader); ok && *r != nil {
		p.addReader((*r).R)
	} else if c, ok := field.(**textproto.Conn); ok && *c != nil {
		p.addReader((*c).R)
	}
}

// deliversData reports whether a Read could get its bytes from such a channel,
// unlike from one that only signals, counts or reports.
func deliversData(channel reflect.Type) bool {
	elem := channel.Elem()
	return channel.ChanDir() != reflect.SendDir && elem.Size() > 0 && elem.Kind() != reflect.Bool && elem.Kind() != reflect.Int
}

func (p *parts) addReader(r io.Reader) {
	if v := reflect.ValueOf(r); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return
	}
	switch r := r.(type) {
	case net.Conn:
		p.conns = append(p.conns, r)
	case *bufio.Reader:
		p.readers = append(p.readers, r)
	case *bufio.ReadWriter:
		p.addReader(r.Reader)
	case *bytes.Buffer:
		p.buffers = append(p.buffers, r)
	case *bytes.Reader:
		p.buffers = append(p.buffers, r)
	case *io.PipeReader:
		p.unaskable = true
	}
}

// same is a == b, or false where that would panic.
func same(a, b net.Conn) bool { return a != nil && reflect.ValueOf(a).Comparable() && a == b }
