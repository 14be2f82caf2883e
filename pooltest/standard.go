package pooltest

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"reflect"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// fillStandard fills v through its methods, or leaves it zero, if it is a struct
// of the standard library whose fields must not be set one by one.
func (f *filler) fillStandard(v reflect.Value, path string) (inspector, bool) {
	if v.Type() == reflect.TypeFor[*time.Timer]() { // it holds no data, but a zero one panics
		v.Set(reflect.ValueOf(time.NewTimer(time.Hour)))
		return nothing, true
	}
	if !isOpaque(v.Type()) {
		return nil, false
	}
	text := f.text()
	switch p := v.Addr().Interface().(type) {
	case *bytes.Buffer:
		p.WriteString(text)
		return keepsIn(path, func(b *bytes.Buffer) bool { return strings.Contains(b.String(), text) }), true
	case *strings.Builder:
		p.WriteString(text)
		return keepsIn(path, func(b *strings.Builder) bool { return strings.Contains(b.String(), text) }), true
	case *bytes.Reader:
		p.Reset([]byte(text))
		return keepsIn(path, func(r *bytes.Reader) bool { return r.Size() == int64(len(text)) }), true
	case *strings.Reader:
		p.Reset(text)
		return keepsIn(path, func(r *strings.Reader) bool { return r.Size() == int64(len(text)) }), true
	case *time.Time:
		*p = time.Unix(int64(1e9+f.seed), 0)
		filled := *p
		return keepsIn(path, func(t *time.Time) bool { return t.Equal(filled) }), true
	case *sync.Map:
		p.Store(text, text)
		return keepsIn(path, func(m *sync.Map) bool { _, ok := m.Load(text); return ok }), true
	case *bufio.Writer:
		p.Reset(io.Discard)
		_, _ = p.WriteString(text) // it fits the buffer
		return keepsIn(path, func(w *bufio.Writer) bool { return w.Buffered() > 0 }), true
	case *bufio.Reader:
		p.Reset(strings.NewReader(text))
		_, _ = p.Peek(1) // fills the buffer
		return keepsIn(path, func(r *bufio.Reader) bool { return r.Buffered() > 0 }), true
	case *sync.Once:
		p.Do(func() {})
		return keepsIn(path, func(o *sync.Once) bool {
			done := true
			o.Do(func() { done = false })
			return done
		}), true
	case *sync.Mutex, *sync.RWMutex, *sync.WaitGroup:
		return nothing, true // they hold no data
	case *atomic.Value:
		if f.bold {
			p.Store(text)
			return keepsIn(path, func(a *atomic.Value) bool { return a.Load() == text }), true
		}
	default:
		if store := v.Addr().MethodByName("Store"); store.IsValid() && v.Type().PkgPath() == "sync/atomic" {
			content := reflect.New(store.Type().In(0)).Elem()
			f.fill(content, path)
			store.Call([]reflect.Value{content})
			return keeps(path, func(v reflect.Value) bool {
				return v.Addr().MethodByName("Load").Call(nil)[0].Equal(content)
			}), true
		}
	}
	f.skipped = append(f.skipped, path)
	return nothing, true
}

func keepsIn[T any](path string, still func(*T) bool) inspector {
	return keeps(path, func(v reflect.Value) bool { return still(v.Addr().Interface().(*T)) })
}

// isOpaque reports whether t is a struct of the standard library with
// unexported fields.
func isOpaque(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || !isStandard(t.PkgPath()) {
		return false
	}
	for i := range t.NumField() {
		if !t.Field(i).IsExported() {
			return true
		}
	}
	return false
}

// isStandard reports whether a package is in the standard library: its path has
// no dot in the first element, and is not in one of the program's modules.
func isStandard(pkg string) bool {
	pkg = strings.TrimSuffix(pkg, "_test")
	first, _, _ := strings.Cut(pkg, "/")
	if pkg == "" || pkg == "main" || pkg == "command-line-arguments" || strings.Contains(first, ".") {
		return false
	}
	for _, module := range modules() {
		if pkg == module || strings.HasPrefix(pkg, module+"/") {
			return false
		}
	}
	return true
}

var modules = sync.OnceValue(func() (paths []string) {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			paths = append(paths, m.Path)
		}
	}
	return paths
})

// fillInterface stores something in v that has its methods, if it can.
func (f *filler) fillInterface(v reflect.Value) (ok bool) {
	if s := reflect.ValueOf(&standIn{context.Background()}); s.Type().Implements(v.Type()) {
		v.Set(s)
		return true
	}
	if !f.bold {
		return false
	}
	// A struct that embeds the interface has its methods, though they panic.
	// StructOf itself panics if one is unexported.
	defer func() { ok = recover() == nil }()
	v.Set(reflect.Zero(reflect.StructOf([]reflect.StructField{{Name: "Stub", Type: v.Type(), Anonymous: true}})))
	return true
}

// A standIn implements the most common interfaces, harmlessly.
type standIn struct{ context.Context }

func (*standIn) Read([]byte) (int, error)    { return 0, io.EOF }
func (*standIn) Write(p []byte) (int, error) { return len(p), nil }
func (*standIn) Close() error                { return nil }
func (*standIn) Error() string               { return "the last user's error" }
func (*standIn) String() string              { return "the last user's data" }
