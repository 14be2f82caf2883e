package renewed

import (
	"bytes"
	"io"
	"net/http"
	"sync"
	"unsafe"
)

type exchange struct {
	method string
	keys   map[string]int
	params []string
}

var exchanges = sync.Pool{New: func() any { return new(exchange) }}

func (x *exchange) restart(r *http.Request) {
	if r != nil {
		x.method = r.Method
	}
	x.keys, x.params = nil, x.params[:0]
}

func SeenToByTheReset(r *http.Request, route func(string)) {
	x := exchanges.Get().(*exchange)
	x.restart(r)
	route(x.method)
	exchanges.Put(x)
}

type Record struct {
	text  string
	level int
}

var records = sync.Pool{New: func() any { return new(Record) }}

func (r *Record) Parse(text string) { r.text = text }

func (r *Record) Text() string { return r.text }

func SetByItsCallers() *Record { return records.Get().(*Record) }

func Log(text string, handle func(*Record)) {
	r := SetByItsCallers()
	r.text = text
	handle(r)
}

func (r *Record) Free() {
	r.level = 0
	records.Put(r)
}

type (
	message struct{ id *int }
	header  struct{ info *int }
)

var messages = sync.Pool{New: func() any { return new(message) }}

func TakenForAnotherType(info *int) bool {
	m := messages.Get().(*message)
	defer messages.Put(m)
	h := (*header)(unsafe.Pointer(m))
	fresh := h.info == nil
	h.info = info
	return fresh
}

var heads = sync.Pool{New: func() any { return make([]byte, 4) }}

func ReadFromMemoryOfKnownLength(from *bytes.Buffer, w io.Writer) {
	if from.Len() >= 4 {
		head := heads.Get().([]byte)
		from.Read(head)
		w.Write(head)
		heads.Put(head)
	}
}
