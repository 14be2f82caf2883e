package iopool

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"reflect"
	"strings"
	"syscall"

	"github.com/repool/repool"
)

// copySize is the size of buffer that io.Copy and httputil.ReverseProxy use.
const copySize = 32 << 10

var copyBuffers = repool.Pool[*[copySize]byte]{Name: "iopool.copy"}

// Copy is [io.Copy] with a pooled buffer.
//
// Between files and sockets it keeps sendfile, splice and copy_file_range. Where
// those do not apply it allocates no buffer, whereas [io.CopyBuffer] would ignore
// the one it was given; the same goes for an [http.ResponseWriter]. Other types'
// WriteTo and ReadFrom methods are called as in io.Copy. Test its errors with
// [errors.Is], since they may lack a layer of [net.OpError].
func Copy(dst io.Writer, src io.Reader) (int64, error) {
	for reflect.TypeOf(src) == nopCloserType {
		src = reflect.ValueOf(src).Field(0).Interface().(io.Reader)
	}
	if kernelCopies(dst, src) {
		return io.Copy(dst, src)
	}
	if from, ok := src.(io.WriterTo); ok && !isBare(src) {
		if text, ok := src.(*strings.Reader); ok {
			return copyString(dst, text)
		}
		if parts := partsOf(src); parts != nil {
			return copyParts(dst, parts)
		}
		if readsThrough(src) && !needsWriteTo(dst) {
			dst = &pooledWriter{dst}
		}
		return from.WriteTo(dst)
	}
	return readInto(dst, src)
}

// readInto is the rest of Copy, once the source's WriteTo is out of the question.
func readInto(dst io.Writer, src io.Reader) (int64, error) {
	to, ok := dst.(io.ReaderFrom)
	switch {
	case !ok || isBare(dst):
		return copyPooled(dst, src)
	case writesThrough(dst) && !kernelReads(src):
		if w, ok := asSizedResponse(dst); ok {
			return copyToResponse(w, src)
		}
		return to.ReadFrom(&pooledReader{src, dst})
	case isBare(src):
		return io.Copy(dst, src) // calls ReadFrom, with the WriteTo of src hidden
	}
	return to.ReadFrom(src)
}

// isBare reports whether end is a file or a TCP connection itself. When the
// kernel cannot help, their ReadFrom and WriteTo end in a plain io.Copy.
func isBare(end any) bool {
	switch end.(type) {
	case *os.File, *net.TCPConn:
		return true
	}
	return false
}

// nopCloserType is the kind of NopCloser that passes WriteTo on to the Reader that it embeds.
var nopCloserType = reflect.TypeOf(io.NopCloser((*os.File)(nil)))

// readsThrough reports whether the WriteTo of src may hand the work to a file or
// a socket underneath.
func readsThrough(src io.Reader) bool {
	switch src.(type) {
	case *bufio.Reader, *BufioReader, syscall.Conn:
		return true
	}
	return false
}

// writesThrough is readsThrough for the ReadFrom of dst.
func writesThrough(dst io.Writer) bool {
	switch dst.(type) {
	case *bufio.Writer, *BufioWriter, http.ResponseWriter, syscall.Conn:
		return true
	}
	return false
}

// needsWriteTo reports whether dst is a socket that the kernel can write to only
// from a source's WriteTo, which must then see dst itself.
func needsWriteTo(dst io.Writer) bool { return socketKind(dst) == unixStream }

// A pooledWriter or a pooledReader is passed to a method that may end in io.Copy,
// which then finds ReadFrom or WriteTo and makes no buffer. Those go on to call
// what io.Copy would have, since a ReadFrom may send what a Write holds back.
type (
	pooledWriter struct{ io.Writer }
	pooledReader struct {
		io.Reader
		givenTo io.Writer // whose ReadFrom is under way
	}
)

func (w *pooledWriter) ReadFrom(r io.Reader) (int64, error) {
	if _, ok := r.(io.WriterTo); ok { // its WriteTo may be the caller
		r = struct{ io.Reader }{r}
	}
	return Copy(w.Writer, r)
}

func (w *pooledWriter) WriteString(s string) (int, error) { return io.WriteString(w.Writer, s) }

func (r *pooledReader) WriteTo(w io.Writer) (int64, error) {
	if mayBeSame(w, r.givenTo) { // its ReadFrom is the caller
		return copyPooled(w, r.Reader)
	}
	return readInto(w, r.Reader)
}

// mayBeSame is a == b, or true where that would panic.
func mayBeSame(a, b io.Writer) bool {
	return reflect.TypeOf(a) == reflect.TypeOf(b) && (!reflect.ValueOf(a).Comparable() || a == b)
}

// copyPooled copies with Read and Write alone.
func copyPooled(dst io.Writer, src io.Reader) (written int64, err error) {
	buf := copyBuffers.Get()
	defer copyBuffers.Put(buf)
	for {
		n, readErr := src.Read(buf[:])
		if n > 0 {
			n, err = writeWhole(dst, buf[:n])
			if written += int64(n); err != nil {
				return written, err
			}
		}
		if readErr == io.EOF {
			return written, nil
		}
		if readErr != nil {
			return written, readErr
		}
	}
}

var errWriteCount = errors.New("iopool: Write returned an impossible count")

// writeWhole calls Write once, and returns an error unless it took all of p.
func writeWhole(w io.Writer, p []byte) (int, error) {
	n, err := w.Write(p)
	fault := io.ErrShortWrite
	if n < 0 || n > len(p) {
		n, fault = 0, errWriteCount
	}
	if err == nil && n < len(p) {
		err = fault
	}
	return n, err
}
