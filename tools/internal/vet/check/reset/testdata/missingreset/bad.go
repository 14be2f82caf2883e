package missingreset

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"net/http"
	"strings"
	"sync"
	"text/template"
)

func newBuffer() any { return new(bytes.Buffer) }

var never = sync.Pool{New: newBuffer}

func Never(name string) string {
	b := never.Get().(*bytes.Buffer) // want missing-reset
	defer never.Put(b)
	fmt.Fprintf(b, "hello, %s", name)
	return b.String()
}

var onePath = sync.Pool{New: newBuffer}

func OnePath(t *template.Template, data any) (string, error) {
	b := onePath.Get().(*bytes.Buffer)
	if err := t.Execute(b, data); err != nil {
		onePath.Put(b) // want missing-reset
		return "", err
	}
	s := b.String()
	b.Reset()
	onePath.Put(b)
	return s, nil
}

var deferred = sync.Pool{New: newBuffer}

func EarlyReturn(w io.Writer, v any) error {
	b := deferred.Get().(*bytes.Buffer)
	defer deferred.Put(b) // want missing-reset
	if err := json.NewEncoder(b).Encode(v); err != nil {
		return err
	}
	_, err := w.Write(b.Bytes())
	b.Reset()
	return err
}

var twoUsers = sync.Pool{New: newBuffer}

func Careful(s string) string {
	b := twoUsers.Get().(*bytes.Buffer)
	defer twoUsers.Put(b)
	b.Reset()
	b.WriteString(s)
	return b.String()
}

func Careless(s string) string {
	b := twoUsers.Get().(*bytes.Buffer) // want missing-reset
	defer twoUsers.Put(b)
	b.WriteString(s)
	return b.String()
}

var hashes = sync.Pool{New: func() any { return sha256.New() }}

func Hash(data []byte) []byte {
	h := hashes.Get().(hash.Hash) // want missing-reset
	defer hashes.Put(h)
	h.Write(data)
	return h.Sum(nil)
}

var zippers = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func Zip(r io.Reader) error {
	zw := zippers.Get().(*gzip.Writer) // want missing-reset
	defer zippers.Put(zw)
	io.Copy(zw, r)
	return zw.Close()
}

var readers = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

func Line() (string, error) {
	br := readers.Get().(*bufio.Reader) // want missing-reset
	defer readers.Put(br)
	return br.ReadString('\n')
}

var words = sync.Pool{New: func() any { return new([]string) }}

func Appends(a, b string) string {
	p := words.Get().(*[]string) // want missing-reset
	defer words.Put(p)
	*p = append(*p, a, b)
	return strings.Join(*p, " ")
}

var sets = sync.Pool{New: func() any { return map[string]bool{} }}

func Set(names []string) (repeats int) {
	seen := sets.Get().(map[string]bool) // want missing-reset
	defer sets.Put(seen)
	for _, name := range names {
		if seen[name] {
			repeats++
		}
		seen[name] = true
	}
	return repeats
}

var fields = sync.Pool{New: func() any { return map[string]string{} }}

func SometimesKey(user string) ([]byte, error) {
	m := fields.Get().(map[string]string) // want missing-reset
	defer fields.Put(m)
	m["app"] = "shop"
	if user != "" {
		m["user"] = user
	}
	return json.Marshal(m)
}

var documents = sync.Pool{New: func() any { return map[string]any{} }}

func DecodeMap(data []byte) int {
	m := documents.Get().(map[string]any)
	defer documents.Put(m)
	json.Unmarshal(data, &m) // want missing-reset
	return len(m)
}

var histograms = sync.Pool{New: func() any { return new([256]int) }}

func Counts(data []byte) int {
	counts := histograms.Get().(*[256]int) // want missing-reset
	defer histograms.Put(counts)
	for _, c := range data {
		counts[c]++
	}
	return counts['a']
}

var blocks = sync.Pool{New: func() any { return new([512]byte) }}

func ShortRead(w io.Writer, r io.Reader) {
	block := blocks.Get().(*[512]byte)
	defer blocks.Put(block)
	r.Read(block[:])
	w.Write(block[:]) // want missing-reset
}

func Padded(w io.Writer, name string) {
	block := blocks.Get().(*[512]byte)
	defer blocks.Put(block)
	copy(block[:], name)
	w.Write(block[:]) // want missing-reset
}

type tally struct{ sum int }

var tallies = sync.Pool{New: func() any { return new(tally) }}

func Sum(values []int) int {
	t := tallies.Get().(*tally) // want missing-reset
	defer tallies.Put(t)
	for _, v := range values {
		t.sum += v
	}
	return t.sum
}

type reply struct {
	Code  int
	Error string
}

var replies = sync.Pool{New: func() any { return new(reply) }}

func Encoded(w io.Writer, err error) {
	r := replies.Get().(*reply) // want missing-reset
	defer replies.Put(r)
	r.Code = 200
	if err != nil {
		r.Code, r.Error = 500, err.Error()
	}
	json.NewEncoder(w).Encode(r)
}

type account struct{ name string }

type session struct {
	path string
	user *account
	tags []string
}

var sessions = sync.Pool{New: func() any { return new(session) }}

func (s *session) free() {
	s.path, s.tags = "", s.tags[:0]
	sessions.Put(s) // want missing-reset
}

func Pointer(path string, login func() *account) string {
	s := sessions.Get().(*session)
	defer s.free()
	s.path = path
	if path == "/login" {
		s.user = login()
	}
	if s.user == nil {
		return "guest"
	}
	return s.user.name
}

type recorder struct {
	http.ResponseWriter
	wroteHeader bool
}

var recorders = sync.Pool{New: func() any { return new(recorder) }}

func (r *recorder) start() {
	if !r.wroteHeader {
		r.wroteHeader = true
		r.WriteHeader(200)
	}
}

func Flag(w http.ResponseWriter) {
	r := recorders.Get().(*recorder) // want missing-reset
	defer recorders.Put(r)
	r.ResponseWriter = w
	r.start()
}

// A Context goes to handlers that this package does not know.
type Context struct {
	path   string
	status int
	admin  bool
}

func (c *Context) Promote()        { c.admin = true }
func (c *Context) Admin() bool     { return c.admin }
func (c *Context) SetStatus(n int) { c.status = n }
func (c *Context) reset()          { c.path, c.status = "", 0 }

var contexts = sync.Pool{New: func() any { return new(Context) }}

func Serve(path string, handle func(*Context)) {
	c := contexts.Get().(*Context) // want missing-reset
	c.reset()
	c.path = path
	handle(c)
	contexts.Put(c)
}

type entry struct {
	bytes.Buffer
	secret string
}

var entries = sync.Pool{New: func() any { return new(entry) }}

func PromotedReset(secret string) string {
	e := entries.Get().(*entry)
	if secret != "" {
		e.secret = secret
	}
	e.WriteString(e.secret)
	s := e.String()
	e.Reset()
	entries.Put(e) // want missing-reset
	return s
}

type form struct{ name string }

var forms = sync.Pool{New: func() any { return new(form) }}

func (f form) reset() { f.name = "" }

func ResetsACopy(name string) string {
	f := forms.Get().(*form) // want missing-reset
	defer forms.Put(f)
	f.reset()
	if name != "" {
		f.name = name
	}
	return f.name
}

type row struct{ ID, Owner int }

type page struct{ Rows []row }

var pages = sync.Pool{New: func() any { return new(page) }}

func DecodesOverElements(r io.Reader) int {
	p := pages.Get().(*page)
	defer pages.Put(p)
	p.Rows = p.Rows[:0]
	json.NewDecoder(r).Decode(p) // want missing-reset
	return len(p.Rows)
}

type batch struct{ members []*account }

var batches = sync.Pool{New: func() any { return new(batch) }}

func ClearedTooLate(a *account) {
	b := batches.Get().(*batch)
	b.members = append(b.members, a)
	b.members = b.members[:0] // want missing-reset
	clear(b.members)
	batches.Put(b)
}

type task struct {
	id    int
	retry bool
}

var tasks = sync.Pool{New: func() any { return new(task) }}

func Produce(ch chan<- *task, id int) bool {
	t := tasks.Get().(*task) // want missing-reset
	t.id = id
	again := t.retry
	ch <- t
	return again
}

func Consume(ch <-chan *task) {
	for t := range ch {
		if t.id < 0 {
			t.retry = true
		}
		tasks.Put(t)
	}
}

var poured = sync.Pool{New: newBuffer}

func FailedWriteLeavesBytes(w io.Writer, s string) {
	b := poured.Get().(*bytes.Buffer) // want missing-reset
	defer poured.Put(b)
	b.WriteString(s)
	b.WriteTo(w)
}
