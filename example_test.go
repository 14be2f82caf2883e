package repool_test

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/repool/repool"
)

func ExamplePool() {
	type request struct {
		user    string
		scratch [4096]byte
	}
	var requests repool.Pool[*request]

	r := requests.Get()
	r.user = string(append(r.scratch[:0], "ada"...))
	requests.Put(r) // zeroes it

	r = requests.Get()
	defer requests.Put(r)
	fmt.Printf("%q\n", r.user)
	// Output: ""
}

// A value that owns storage needs Reset to keep it. A fixed cap needs Size.
func ExamplePool_reset() {
	type path struct{ points [][2]float64 }
	paths := repool.Pool[*path]{
		New:     func() *path { return &path{make([][2]float64, 0, 64)} },
		Reset:   func(p *path) { p.points = p.points[:0] },
		Size:    func(p *path) int { return 16 * cap(p.points) },
		MaxSize: 64 << 10,
	}

	p := paths.Get()
	p.points = append(p.points, make([][2]float64, 10_000)...)
	paths.Put(p)
	fmt.Println("dropped for size:", paths.Stats().DropsBySize)
	// Output: dropped for size: 1
}

func ExampleFreeList() {
	var readers repool.FreeList[*bufio.Reader]
	firstLine := func(text string) string {
		r, ok := readers.Get()
		if ok {
			r.Reset(strings.NewReader(text))
		} else {
			r = bufio.NewReader(strings.NewReader(text))
		}
		defer readers.Put(r)
		line, _ := r.ReadString('\n')
		return line
	}
	fmt.Print(firstLine("one\ntwo\n"), firstLine("three\nfour\n"))
	// Output:
	// one
	// three
}

func ExampleSlicePool() {
	var ints repool.SlicePool[int]

	s := ints.Get(3)
	defer ints.Put(s)
	fmt.Println(s)
	// Output: [0 0 0]
}

func ExampleSlicePool_Append() {
	var ints repool.SlicePool[int]

	var squares []int
	for i := range 20 {
		squares = ints.Append(squares, i*i) // storage that it outgrows goes to the pool
	}
	fmt.Println(len(squares), squares[19])
	ints.Put(squares)
	// Output: 20 361
}

func ExampleSlicePool_Grow() {
	var pool repool.SlicePool[byte]

	line := pool.Grow(nil, 100)
	line = fmt.Appendf(line, "%d bottles", 99) // fits, so the storage stays the pool's
	fmt.Printf("%s\n", line)
	pool.Put(line)
	// Output: 99 bottles
}

func ExampleBufferPool() {
	var buffers repool.BufferPool

	b := buffers.Get()
	defer buffers.Put(b)
	fmt.Fprintf(b, "hello, %s\n", "world")
	if _, err := b.WriteTo(os.Stdout); err != nil {
		fmt.Println(err)
	}
	// Output: hello, world
}

func ExampleStats() {
	var frames repool.SlicePool[byte]
	frames.Put(frames.Get(1000))
	fmt.Println(frames.Stats().IdleBytes, "bytes idle")

	frames.Clear()
	fmt.Println(frames.Stats().IdleBytes, "bytes idle")
	// Output:
	// 1024 bytes idle
	// 0 bytes idle
}
