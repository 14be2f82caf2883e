package library

import (
	"bytes"
	"sync"
	"testing"

	"github.com/repool/repool"
	"github.com/repool/repool/arena"
)

var sink int

type row struct {
	id    int
	cells []int
}

func TestPool(t *testing.T) {
	pool := repool.Pool[*row]{Name: "rows"}
	r := pool.Get()
	pool.Put(r)
	sink = r.id // want use-after-put
}

func TestStorageThatResetKeeps(t *testing.T) {
	pool := repool.Pool[*row]{Reset: func(r *row) { r.cells = r.cells[:0] }}
	r := pool.Get()
	r.cells = append(r.cells, 1)
	cells := r.cells
	pool.Put(r)
	sink = cells[0] // want use-after-put
}

func TestStorageThatPutDrops(t *testing.T) {
	var pool repool.Pool[*row]
	r := pool.Get()
	r.cells = append(r.cells, 1)
	cells := r.cells
	pool.Put(r)
	sink = cells[0]
}

func TestPoolTwice(t *testing.T) {
	pool := repool.Pool[*row]{New: func() *row { return &row{cells: make([]int, 4)} }, Reset: func(r *row) { r.id = 0 }}
	r := pool.Get()
	pool.Put(r)
	pool.Put(r) // want double-put
}

func TestFreeList(t *testing.T) {
	var list repool.FreeList[*row]
	r, ok := list.Get()
	if !ok {
		r = new(row)
	}
	list.Put(r)
	r.id++ // want use-after-put
}

func TestSlicePool(t *testing.T) {
	var pool repool.SlicePool[byte]
	s := pool.Get(10)
	pool.Put(s)
	sink = int(s[9]) // want use-after-put

	s = pool.Get(8)
	grown := pool.Append(s, make([]byte, 100)...)
	s[0] = 1 // want use-after-put
	pool.Put(grown)
	pool.Put(grown[4:]) // want double-put
}

func TestBufferPool(t *testing.T) {
	var pool repool.BufferPool
	b := pool.Get()
	b.WriteString("text")
	text := b.Bytes()
	pool.Put(b)
	sink = len(bytes.Clone(text)) // want use-after-put
}

func TestArena(t *testing.T) {
	var pool arena.Pool
	a := pool.Get()
	r, name := arena.New[row](a), a.String([]byte("name"))
	pool.Put(a)
	t.Log(name)
	sink = r.id // want use-after-put
}

func TestArenaReset(t *testing.T) {
	a := new(arena.Arena)
	for range 3 {
		arena.Make[byte](a, 8, 8)[0] = 1
		a.Reset()
	}
	text := arena.Clone(a, []byte("text"))
	a.Reset()
	sink = int(text[0]) // want use-after-put
}

func TestArenaTwice(t *testing.T) {
	defer func() { recover() }()
	var pool arena.Pool
	a := pool.Get()
	pool.Put(a)
	pool.Put(a) // want double-put
}

func TestUnchecked(t *testing.T) {
	type worker struct {
		running sync.WaitGroup
		jobs    int
	}
	pool := repool.Pool[*worker]{Dirty: true, Unchecked: true}
	w, put := pool.Get(), make(chan bool)
	w.running.Go(func() {
		<-put
		w.jobs++
	})
	pool.Put(w)
	close(put)
	w.running.Wait()
}

func TestStatisticsNeedReuse(t *testing.T) {
	var pool repool.BufferPool
	for range 10 {
		pool.Put(pool.Get())
	}
	if s := pool.Stats(); s.Gets != 10 || s.Hits == 0 {
		t.Errorf("%+v", s)
	}
}
