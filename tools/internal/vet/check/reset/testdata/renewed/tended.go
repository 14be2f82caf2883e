package renewed

import (
	"bufio"
	"bytes"
	"crypto/rand"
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

var entropy sync.Pool

func MadeOnASharedSource(id []byte) {
	r, ok := entropy.Get().(*bufio.Reader)
	if !ok {
		r = bufio.NewReader(rand.Reader)
	}
	io.ReadFull(r, id)
	entropy.Put(r)
}

type Socket struct {
	id    string
	conn  io.Reader
	codec any
}

var sockets = sync.Pool{New: func() any { return new(Socket) }}

func (s *Socket) SetID(id string) { s.id = id }

func (s *Socket) ID() string { return s.id }

func (s *Socket) Reset(conn io.Reader, codec func(*Socket) any) {
	s.conn = conn
	s.codec = codec(s)
	s.SetID("")
}

func HandedOutHalfwayThroughItsReset(conn io.Reader, codec func(*Socket) any) *Socket {
	s := sockets.Get().(*Socket)
	s.Reset(conn, codec)
	return s
}

func (s *Socket) Free() {
	s.conn, s.codec = nil, nil
	sockets.Put(s)
}
