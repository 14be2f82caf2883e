package iopool

import (
	"io"
	"net/http"
	"reflect"
	"strings"
)

// This file stands in for the WriteTo and ReadFrom methods of the standard library
// that allocate whatever they are given. The other end must not see a difference.

// copyString is the WriteTo of src, which makes a slice of the whole string for a
// writer that takes no strings. It stays one Write, as that may be one message.
func copyString(dst io.Writer, src *strings.Reader) (int64, error) {
	if _, ok := dst.(io.StringWriter); ok || src.Len() == 0 {
		return src.WriteTo(dst)
	}
	b := stringDemand.get(src.Len())
	defer b.release()
	text := b.data[:src.Len()]
	_, _ = src.Read(text) // fills it
	n, err := writeWhole(dst, text)
	_, _ = src.Seek(int64(n-len(text)), io.SeekCurrent) // back over what was not written
	return int64(n), err
}

// multiReaderType is the type of an io.MultiReader, provided that it points to
// the list of its unread parts and to nothing else.
var multiReaderType = func() reflect.Type {
	t := reflect.TypeOf(io.MultiReader())
	if t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct &&
		t.Elem().NumField() == 1 && t.Elem().Field(0).Type == reflect.TypeFor[[]io.Reader]() {
		return t
	}
	return nil
}()

// partsOf returns the list inside src if it is an io.MultiReader, or else nil.
// Its WriteTo always makes a buffer, and its Read would hide the parts from the kernel.
func partsOf(src io.Reader) *[]io.Reader {
	if reflect.TypeOf(src) == multiReaderType {
		return (*[]io.Reader)(reflect.ValueOf(src).UnsafePointer())
	}
	return nil
}

// copyParts is the WriteTo of an io.MultiReader. It leaves the parts that it has not finished.
func copyParts(dst io.Writer, parts *[]io.Reader) (written int64, err error) {
	for len(*parts) > 0 {
		n, err := Copy(dst, (*parts)[0])
		if written += n; err != nil {
			return written, err
		}
		(*parts)[0], *parts = nil, (*parts)[1:]
	}
	return written, nil
}

// A response is the ResponseWriter of net/http's HTTP/1 server.
type response interface {
	http.ResponseWriter
	io.ReaderFrom
}

// asSizedResponse returns dst if it is a response with a Content-Length. From Go
// 1.27 the ReadFrom of one hides a source's WriteTo, and so makes a buffer.
// Middleware does not count, since its Flush may change the bytes.
func asSizedResponse(dst io.Writer) (response, bool) {
	w, ok := dst.(response)
	if t := reflect.TypeOf(dst); !ok || t.Kind() != reflect.Pointer || t.Elem().PkgPath() != "net/http" {
		return nil, false
	}
	return w, w.Header().Get("Content-Length") != ""
}

// copyToResponse is the ReadFrom of w, which holds back the bytes that decide the
// Content-Type, and from there on sends each piece as it comes.
func copyToResponse(w response, src io.Reader) (int64, error) {
	const sniffed = 512
	head, err := w.ReadFrom(io.LimitReader(src, sniffed))
	if err != nil || head < sniffed {
		return head, err
	}
	rest, err := copyPooled(flushing{w}, src)
	return head + rest, err
}

type flushing struct{ to response }

func (f flushing) Write(p []byte) (int, error) {
	n, err := f.to.Write(p)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(f.to).Flush()
}
