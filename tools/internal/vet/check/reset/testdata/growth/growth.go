// Package growth has fields that only ever grow, in code that no path follows.
package growth

import (
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// later hides a call from the paths.
var later []func()

type scanner struct {
	text   string
	tokens []string
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

func (s *scanner) scan() []string {
	s.tokens = append(s.tokens, s.text)
	return s.tokens
}

func AppendedTo(text string) {
	s := scanners.Get().(*scanner) // want missing-reset
	s.text = text
	later = append(later, func() { s.scan() })
}

func (s *scanner) Free() { scanners.Put(s) }

type line struct {
	text  strings.Builder
	level int
}

var lines = sync.Pool{New: func() any { return new(line) }}

func (l *line) add(word string) string {
	l.text.WriteString(word)
	return l.text.String()
}

func WrittenTo(word string) {
	l := lines.Get().(*line)
	later = append(later, func() { l.add(word) })
}

func (l *line) Free() {
	l.level = 0
	lines.Put(l) // want missing-reset
}

type job struct{ done atomic.Bool }

var jobs = sync.Pool{New: func() any { return new(job) }}

func (j *job) finish() {
	if !j.done.Load() {
		j.done.Store(true)
	}
}

func Raised() {
	j := jobs.Get().(*job) // want missing-reset
	later = append(later, func() { j.finish() })
}

func (j *job) Free() { jobs.Put(j) }

type Arena struct{ text []byte }

var arenas = sync.Pool{New: func() any { return new(Arena) }}

func quote(to []byte, n int) []byte { return strconv.AppendInt(append(to, '"'), int64(n), 10) }

func (a *Arena) Number(n int) int {
	a.text = quote(a.text, n)
	return len(a.text)
}

func (a *Arena) Reset() { a.text = a.text[:0] }

func ResetThatNothingCalls() *Arena {
	return arenas.Get().(*Arena) // want missing-reset
}

func (a *Arena) Free() { arenas.Put(a) }

// The rest is correct.

type walker struct {
	depth   int
	visits  int
	version int
	strict  bool
	shared  bool
	pooled  bool
	seed    uint64
	frames  []*int
	lengths map[string]int
	notes   []string
}

var (
	made    atomic.Uint64
	walkers = sync.Pool{New: func() any { return &walker{seed: made.Add(1) + uint64(len(later))} }}
)

func (w *walker) walk(name string) uint64 {
	w.depth++ // it goes back down
	defer func() { w.depth-- }()
	w.visits++ // nothing reads it
	if len(w.frames) == w.depth {
		w.frames = append(w.frames, new(int)) // room
	}
	if w.lengths == nil {
		w.lengths = make(map[string]int)
	}
	if _, ok := w.lengths[name]; !ok {
		w.lengths[name] = len(name) // a cache
	}
	if w.notes = append(w.notes, name); len(w.notes) > 1 && w.strict && !w.shared && w.pooled {
		w.flush()
	}
	w.seed += 0x9e37 // New has seeded it
	return w.seed
}

func (w *walker) changed(since int) bool {
	w.version++
	return since != w.version
}

func (w *walker) flush() { w.notes, w.pooled = nil, true }

// Strict is for walkers that other packages make, as none from the pool goes to them.
func (w *walker) Strict() { w.strict = true }

var standard = new(walker)

func init() { markStandard() }

func markStandard() { standard.shared = true }

func Harmless(name string) {
	w := walkers.Get().(*walker)
	later = append(later, func() { w.walk(name); w.changed(len(name)) })
}

func (w *walker) Free() { walkers.Put(w) }

type stack[S ~[]int] struct {
	items S
}

func (s *stack[S]) push(n int) int {
	s.items = append(s.items, n)
	return len(s.items)
}

var stacks = sync.Pool{New: func() any { return new(stack[[]int]) }}

func OfATypeParameter(n int) {
	s := stacks.Get().(*stack[[]int]) // want missing-reset
	later = append(later, func() { s.push(n) })
}

func FreeStack(s *stack[[]int]) { stacks.Put(s) }

type cache struct{ bytes int }

var caches = sync.Pool{New: func() any { return new(cache) }}

func (c *cache) add(key string) { c.bytes += len(key) }

func CountDecidesThePut(key string) {
	c := caches.Get().(*cache)
	later = append(later, func() { c.add(key) })
}

func (c *cache) Free() {
	if c.bytes <= 1<<20 {
		caches.Put(c)
	}
}
