package pooltest_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/repool/repool"
	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/race"
	"github.com/repool/repool/pooltest"
	"github.com/repool/repool/resource"
)

// A recorder is a test whose failures are only noted.
type recorder struct {
	testing.TB
	errors, logs []string
	cleanups     []func()
}

func (r *recorder) Errorf(format string, args ...any) {
	r.errors = append(r.errors, fmt.Sprintf(format, args...))
}
func (r *recorder) Logf(format string, args ...any) { r.Log(fmt.Sprintf(format, args...)) }
func (r *recorder) Log(args ...any)                 { r.logs = append(r.logs, fmt.Sprint(args...)) }
func (r *recorder) Cleanup(f func())                { r.cleanups = append(r.cleanups, f) }

func record(t *testing.T, test func(testing.TB)) *recorder {
	r := &recorder{TB: t}
	test(r)
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
	return r
}

func here() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d\n", file, line)
}

func TestVerifyMemory(t *testing.T) {
	var (
		objects = repool.Pool[*[4]int]{Name: "objects"}
		ints    repool.SlicePool[int]
		buffers repool.BufferPool
		want    []string
	)
	before := objects.Get()
	r := record(t, func(t testing.TB) {
		pooltest.Verify(t)
		objects.Put(before)
		objects.Put(objects.Get())
		ints.Put(ints.Grow(ints.Get(10), 100)[3:5])
		ints.Put(make([]int, 7))
		b := buffers.Get()
		t.Cleanup(func() { buffers.Put(b) })

		_, want = objects.Get(), append(want, here())
		_, want = ints.Append(ints.Get(1), 1, 2), append(want, here())
		_, want = buffers.Get(), append(want, here())
		runtime.GC() // a leaked value is no less leaked once it is garbage
	})
	if !check.Enabled {
		if len(r.errors) > 0 || len(r.logs) != 1 || !strings.Contains(r.logs[0], "not checked") {
			t.Errorf("errors %q, logs %q; want only a log that memory pools were not checked", r.errors, r.logs)
		}
		return
	}
	if len(r.errors) != len(want) || !strings.Contains(r.errors[0], `pool "objects"`) {
		t.Fatalf("got %q, want %d leaks, the first with its pool's name", r.errors, len(want))
	}
	for i, line := range want {
		if !strings.Contains(r.errors[i], line) {
			t.Errorf("leak %d does not name %s%s", i, line, r.errors[i])
		}
	}
}

func TestVerifyFindsLateWrites(t *testing.T) {
	if !check.Enabled || race.Enabled {
		t.Skip("needs -tags repoolcheck, and no race detector to report the write first")
	}
	var storage repool.SlicePool[byte]
	var buffers repool.BufferPool
	var line string
	r := record(t, func(t testing.TB) {
		pooltest.Verify(t)
		s := storage.Get(100)
		line = func() string { buffers.Put(bytes.NewBuffer(s)); return here() }() // no leak
		s[0] = 1
	})
	if len(r.errors) != 1 || !strings.Contains(r.errors[0], "write after Put") || !strings.Contains(r.errors[0], line) {
		t.Errorf("got %q, want one write after the Put at %s", r.errors, line)
	}
	runtime.KeepAlive(&buffers)
}

func TestVerifyLeases(t *testing.T) {
	pool, err := resource.New(resource.Config[int]{Max: 4, Open: func(context.Context) (int, error) { return 1, nil }})
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	acquire := func() resource.Lease[int] {
		lease, err := pool.Acquire(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return lease
	}
	defer acquire().Release() // taken before Verify

	var leaked resource.Lease[int]
	var line string
	r := record(t, func(t testing.TB) {
		pooltest.Verify(t)
		acquire().Release()
		acquire().Discard()
		acquire().Hijack()
		leaked, line = acquire(), here()
	})
	leaked.Release()
	if len(r.errors) != 1 || !strings.Contains(r.errors[0], line) {
		t.Errorf("got %q, want one leak at %s", r.errors, line)
	}
}

type inner struct {
	id   uint8
	flag bool
}

type everything struct {
	inner
	Number   int
	float    float32
	complex  complex128
	text     string
	bytes    []byte
	structs  []inner
	tree     []everything
	array    [3]int16
	table    map[string][]int
	pointer  *inner
	next     *everything
	raw      unsafe.Pointer
	queue    <-chan int
	callback func() error
	value    any
	err      error
	conn     net.Conn
	request  *http.Request
	zw       *gzip.Writer
	buffer   bytes.Buffer
	builder  *strings.Builder
	br       bytes.Reader
	sr       strings.Reader
	in       *bufio.Reader
	out      *bufio.Writer
	when     time.Time
	once     sync.Once
	shared   sync.Map
	count    atomic.Int64
	latest   atomic.Value
	mu       sync.Mutex
	_        int
}

// named returns the fields that errors name.
func named(errors []string) (fields []string) {
	for _, e := range errors {
		_, rest, _ := strings.Cut(e, ".everything.")
		fields = append(fields, strings.Fields(rest)[0])
	}
	return fields
}

func TestCheckResetNamesEachForgottenField(t *testing.T) {
	typ := reflect.TypeFor[everything]()
	for i := range typ.NumField() {
		forgotten := typ.Field(i)
		r := record(t, func(t testing.TB) {
			pooltest.CheckReset(t, func(e *everything) {
				for j := range typ.NumField() {
					if v := reflect.ValueOf(e).Elem().Field(j); j != i {
						reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem().SetZero()
					}
				}
			})
		})
		want := []string{forgotten.Name}
		switch forgotten.Name {
		case "inner", "pointer":
			want = []string{forgotten.Name + ".id", forgotten.Name + ".flag"}
		case "mu", "_":
			want = nil
		}
		if got := named(r.errors); !slices.Equal(got, want) || len(r.logs) > 0 {
			t.Errorf("forgetting %s: named %q and logged %q, want %q", forgotten.Name, got, r.logs, want)
		}
	}
}

func (e *everything) reset() {
	e.inner = inner{id: 85, flag: true} // defaults
	e.Number, e.float, e.complex, e.text, e.array = -1, 0, 0, "GET", [3]int16{}
	clear(e.structs)
	clear(e.table)
	e.bytes, e.structs, e.tree = e.bytes[:0], e.structs[:0], nil
	*e.pointer = inner{}
	for len(e.queue) > 0 {
		<-e.queue
	}
	if e.callback() == nil {
		e.callback = func() error { return nil }
	}
	e.next, e.raw, e.value, e.err, e.conn, e.request = nil, nil, nil, io.EOF, nil, nil
	e.zw.Reset(io.Discard)
	e.buffer.Reset()
	e.builder.Reset()
	e.br.Reset(nil)
	e.sr.Reset("")
	e.in.Reset(nil)
	e.out.Reset(nil)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.when, e.once, e.latest = time.Now(), sync.Once{}, atomic.Value{}
	e.shared.Clear()
	e.count.Store(0)
}

func TestCheckResetAllowsStorageAndDefaults(t *testing.T) {
	pooltest.CheckReset(t, (*everything).reset)
}

func TestCheckResetMessages(t *testing.T) {
	type holder struct {
		conn   net.Conn
		items  []*int
		owner  *int
		Amount big.Int
		Shared bool
		timer  *time.Timer
	}
	for name, tc := range map[string]struct {
		reset     func(*holder)
		keep      []string
		err, logs string
	}{
		"cut short":    {reset: func(h *holder) { *h = holder{items: h.items[:0]} }, err: "items kept its data beyond its length"},
		"kept":         {reset: func(h *holder) { *h = holder{owner: h.owner} }, keep: []string{"owner"}, logs: "Amount could not be filled"},
		"unknown keep": {reset: func(h *holder) { *h = holder{} }, keep: []string{"Owner"}, err: "no field Owner"},
		"panic":        {reset: func(*holder) { panic("boom") }, err: "panicked: boom"},
		"one branch": {err: "owner kept", reset: func(h *holder) {
			if *h = (holder{Shared: h.Shared, owner: h.owner}); !h.Shared {
				h.owner = nil
			}
			h.Shared = false
		}},
		"timer": {reset: func(h *holder) { h.timer.Stop(); *h = holder{timer: h.timer} }},
		"nil":   {err: "nil function"},
		"closes": {logs: "conn could not be filled", reset: func(h *holder) {
			if h.conn != nil {
				h.conn.Close()
			}
			*h = holder{}
		}},
	} {
		r := record(t, func(t testing.TB) { pooltest.CheckReset(t, tc.reset, tc.keep...) })
		errs, logs := strings.Join(r.errors, "\n"), strings.Join(r.logs, "\n")
		if (errs == "") != (tc.err == "") || !strings.Contains(errs, tc.err) || !strings.Contains(logs, tc.logs) {
			t.Errorf("%s: errors %q and logs %q, want %q and %q", name, errs, logs, tc.err, tc.logs)
		}
	}
}
