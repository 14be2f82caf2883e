package escape

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

func Copies(s string) (string, []byte, []byte, []byte, []byte, int, byte) {
	b := get()
	defer put(b)
	b.WriteString(s)
	data := b.Bytes()
	return string(data), append([]byte(nil), data...), append(data[:0:0], data...), slices.Concat(data), bytes.ToUpper(data), len(data), data[0]
}

func IntoCallers(dst []byte, s string) []byte {
	b := get()
	defer put(b)
	b.WriteString(s)
	return append(dst, b.Bytes()...)
}

func OwnershipMoves(r io.Reader) (*bytes.Buffer, error) {
	b := get()
	if _, err := b.ReadFrom(r); err != nil {
		put(b)
		return nil, err
	}
	return b, nil
}

func PutOnError(r io.Reader) (b *bytes.Buffer, err error) {
	b = get()
	defer func() {
		if err != nil {
			put(b)
		}
	}()
	_, err = b.ReadFrom(r)
	return b, err
}

func PutUnlessKept(s string) []byte {
	b := get()
	kept := false
	defer func() {
		if !kept {
			put(b)
		}
	}()
	b.WriteString(s)
	if b.Len() > 1024 {
		kept = true
		return b.Bytes()
	}
	return bytes.Clone(b.Bytes())
}

func Detached(s string) []string {
	e := encoders.Get().(*encoder)
	e.keys = append(e.keys, s)
	keys := e.keys
	e.keys = nil
	e.free()
	return keys
}

func DetachedBuffer(s string) []byte {
	b := get()
	b.WriteString(s)
	data := b.Bytes()
	*b = bytes.Buffer{}
	put(b)
	return data
}

func GoroutineOwns(w io.Writer, s string) {
	b := get()
	b.WriteString(s)
	go func() {
		defer put(b)
		w.Write(b.Bytes())
	}()
}

func GoroutineGetsCopy(w io.Writer, s string) {
	b := get()
	defer put(b)
	b.WriteString(s)
	text, n := b.String(), b.Len()
	go io.WriteString(w, text[:n])
}

func WaitedInLoop(ws []io.Writer, s string) (err error) {
	b := get()
	defer put(b)
	b.WriteString(s)
	errs := make(chan error)
	started := 0
	for _, w := range ws {
		started++
		go func() {
			_, err := w.Write(b.Bytes())
			errs <- err
		}()
	}
	for range started {
		err = errors.Join(err, <-errs)
	}
	return err
}

func DeferredWait(w io.Writer, s string) {
	b := get()
	defer put(b)
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { w.Write(b.Bytes()) })
}

type job struct {
	data []byte
	done chan error
}

func Acknowledged(ctx context.Context, jobs chan<- job, s string) error {
	b := get()
	b.WriteString(s)
	j := job{b.Bytes(), make(chan error, 1)}
	jobs <- j
	select {
	case err := <-j.done:
		put(b)
		return err
	case <-time.After(time.Second):
		return ctx.Err()
	}
}

func (st *store) Borrowed(s string) {
	b := get()
	b.WriteString(s)
	st.last = b.Bytes()
	st.byName[s] = st.last
	println(len(st.last))
	st.last = nil
	delete(st.byName, s)
	put(b)
}

type writer struct{ buf *bytes.Buffer }

func (w *writer) Line(out io.Writer, s string) {
	w.buf = get()
	w.buf.WriteString(s)
	out.Write(w.buf.Bytes())
	put(w.buf)
}

type pooledBody struct{ *bytes.Buffer }

func (b pooledBody) Close() error {
	put(b.Buffer)
	return nil
}

func BodyPutsItself(c *http.Client, url, s string) (*http.Response, error) {
	b := get()
	b.WriteString(s)
	req, err := http.NewRequest("PUT", url, pooledBody{b})
	if err != nil {
		put(b)
		return nil, err
	}
	return c.Do(req)
}

func ServedInPlace(h http.Handler, w http.ResponseWriter, s string) {
	b := get()
	defer put(b)
	b.WriteString(s)
	req, _ := http.NewRequest("PUT", "/", b)
	h.ServeHTTP(w, req)
}

func ReadAll(s string) ([]byte, error) {
	b := get()
	defer put(b)
	b.WriteString(s)
	return io.ReadAll(bytes.NewReader(b.Bytes()))
}

func Strings(s string) []string {
	b := get()
	defer put(b)
	b.WriteString(s)
	return strings.Fields(b.String())
}

func Batch(w io.Writer, words []string) {
	var held []*bytes.Buffer
	var views [][]byte
	for _, word := range words {
		b := get()
		b.WriteString(word)
		held, views = append(held, b), append(views, b.Bytes())
	}
	w.Write(bytes.Join(views, nil))
	for _, b := range held {
		put(b)
	}
}

type call struct {
	request *http.Request
	reply   []byte
}

var calls = sync.Pool{New: func() any { return new(call) }}

func OnlyPointedTo(r *http.Request, fetch func() []byte) (*http.Request, []byte) {
	c := calls.Get().(*call)
	defer calls.Put(c)
	c.request, c.reply = r, fetch()
	return c.request, c.reply
}

type appender struct{ out []byte }

var appenders = sync.Pool{New: func() any { return new(appender) }}

func (a *appender) Restart() { a.out = a.out[:0] }

func AppendToCallers(dst []byte, add func([]byte) []byte) []byte {
	a := appenders.Get().(*appender)
	defer appenders.Put(a)
	a.out = dst
	a.out = add(a.out)
	return a.out
}

func AppendToNil(add func([]byte) []byte) []byte { return AppendToCallers(nil, add) }

func AppendToFound(find func() []byte, add func([]byte) []byte) []byte {
	return AppendToCallers(find(), add)
}
