package advise

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"testing"
)

func gzipped(data []byte) []byte {
	var buf bytes.Buffer
	zw, _ := gzip.NewWriterLevel(&buf, gzip.BestSpeed) // neither the level nor the buffer can fail
	_, _ = zw.Write(data)
	zw.Close()
	return buf.Bytes()
}

func TestBadFiles(t *testing.T) {
	runtimeProfile := func(name string, debug int) []byte {
		var buf bytes.Buffer
		if err := pprof.Lookup(name).WriteTo(&buf, debug); err != nil {
			t.Fatal(err)
		}
		return buf.Bytes()
	}
	_, heap := busyProfiles()
	damaged := gzipped(heap.raw())
	damaged[len(damaged)-6]++
	for message, data := range map[string][]byte{
		"empty input":                     {},
		`starts with "404 page not found`: []byte("404 page not found\n"),
		"no function names":               runtimeProfile("heap", 1),
		`starts with "go 1.26 trace`:      []byte("go 1.26 trace\x00\x00\x00\x01"),
		"not a pprof profile":             make([]byte, 100),
		"invalid checksum":                damaged,
		"it is a goroutine":               runtimeProfile("goroutine", 0),
		"a block or mutex profile":        runtimeProfile("mutex", 0),
	} {
		wantRefusal(t, message, heap.file(t), writeFile(t, data))
	}
	huge := writeFile(t, nil)
	if err := os.Truncate(huge, maxProfileSize+1); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, "limit is 512 MiB", huge)
	wantRefusal(t, "limit is 512 MiB", writeFile(t, bytes.Repeat(gzipped(make([]byte, mib)), 513)))
	wantRefusal(t, "it is a folder", t.TempDir())
	wantRefusal(t, "missing.pprof: ", filepath.Join(t.TempDir(), "missing.pprof"))
	wantRefusal(t, "name a service")
}

func TestEveryCutIsNoticed(t *testing.T) {
	var zipped bytes.Buffer
	if err := pprof.Lookup("goroutine").WriteTo(&zipped, 0); err != nil {
		t.Fatal(err)
	}
	zr, err := gzip.NewReader(bytes.NewReader(zipped.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	raw, err := io.ReadAll(zr)
	if err != nil {
		t.Fatal(err)
	}
	for _, whole := range [][]byte{zipped.Bytes(), raw} {
		for n := 16; n < len(whole); n++ {
			if _, err := readProfile(bytes.NewReader(whole[:n])); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("%d of %d bytes: %v", n, len(whole), err)
			}
		}
	}
}

func FuzzProfile(f *testing.F) {
	cpu, heap := busyProfiles()
	f.Add(cpu.raw())
	f.Add(heap.raw())
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		e := newEvidence()
		if p, err := readProfile(bytes.NewReader(data)); err != nil || e.add(p) != nil {
			return
		}
		for _, s := range analyze(e, options{sourceDir: dir, top: 10}).Sites {
			if !(s.Share >= 0 && s.Share <= 1.000001 && s.Gain >= 0 && s.Gain <= 1.000001) || s.Advice == "" {
				t.Errorf("%+v", s)
			}
		}
	})
}

// BenchmarkLargeProfile reads 100 MB of samples whose stacks all differ.
func BenchmarkLargeProfile(b *testing.B) {
	heap, random := heapProfile(), rand.New(rand.NewPCG(1, 2))
	for i := range 20_000 {
		heap.alloc(fmt.Sprintf("main.f%d:%d", i/4, i), 1000, mib, 0)
	}
	for range 1_550_000 {
		s := *heap.Sample[0]
		s.Location = nil
		for range 24 {
			s.Location = append(s.Location, heap.Location[random.IntN(len(heap.Location))])
		}
		heap.Sample = append(heap.Sample, &s)
	}
	data := heap.raw()
	file := writeFile(b, data)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		advise(b, 0, file)
	}
}
