package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"

	"github.com/repool/repool"
	"github.com/repool/repool/bench/internal/paired"
	"github.com/repool/repool/iopool"
)

var iopoolWorkloads = []workload{
	{"iopool/gzip", "gzip 4 KiB of varied JSON at the default level", func(r *report) { gzipJSON(r, gzip.DefaultCompression, 1.7) }},
	{"iopool/gzip-fast", "the same at BestSpeed", func(r *report) { gzipJSON(r, gzip.BestSpeed, 5) }},
	{"iopool/gunzip", "decompress it from a plain io.Reader", gunzipJSON},
	{"iopool/copy", "copy 4 KiB between a plain reader and writer", copyPlain},
	{"iopool/readall", "read 64 KiB of unknown length", readAllPlain},
	{"iopool/bufio", "read a line through a new 4 KiB bufio.Reader", readLine},
	{"iopool/json-encode", "encode 4 KiB of JSON; ratios are over an Encoder on the destination", encodeJSON},
	{"iopool/json-decode", "decode it from a stream", decodeJSON},
	{"iopool/proxy", "a ReverseProxy passes on a 4 KiB response; the bytes include the client's and the backend's", reverseProxy},
	{"iopool/request", "POST 256 KiB, written in 4 KiB pieces; the bytes include the server's", postBody},
	{"iopool/grpc", "Get and Put gRPC buffers of mixed sizes, 256 B to 128 KiB", func(r *report) { grpcMixed(r, 8, 17) }},
	{"iopool/grpc-small", "the same up to 32 KiB, where gRPC's sizes fit best", func(r *report) { grpcMixed(r, 8, 15) }},
	{"iopool/grpc-spike", "64 gRPC buffers of 64 KiB to 4 MiB at once, then small ones; heap held", grpcSpike},
}

type logRecord struct {
	ID    int     `json:"id"`
	User  string  `json:"user"`
	Path  string  `json:"path"`
	Trace string  `json:"trace"`
	Took  float64 `json:"took"`
}

// variedJSON returns records, and their encoding of just over 4 KiB.
func variedJSON() (records []logRecord, text []byte) {
	rng := rand.New(rand.NewPCG(1, 2))
	words := []string{"orders", "cart", "search", "items", "account", "invoices", "reviews", "stock"}
	word := func() string { return words[rng.IntN(len(words))] }
	for len(text) < 4<<10 {
		records = append(records, logRecord{
			rng.IntN(1e7), fmt.Sprintf("user%d@example.com", rng.IntN(1e4)), "/" + word() + "/" + word(),
			fmt.Sprintf("%016x", rng.Uint64()), float64(rng.IntN(1e5)) / 100,
		})
		text = orPanic(json.Marshal(records))
	}
	return records, text
}

// orPanic ends a workload that has failed, since its figures would mean nothing.
func orPanic[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// repeat makes a side of an operation that dwarfs the cost of calling it.
func repeat(name string, target float64, op func()) paired.Side {
	return paired.Side{Name: name, Target: target, Run: func(n int) {
		for range n {
			op()
		}
	}}
}

// A plainSource is a reader with no other method, like a network stream.
type plainSource struct{ rest bytes.Reader }

func (s *plainSource) Read(p []byte) (int, error) { return s.rest.Read(p) }

func (s *plainSource) of(data []byte) io.Reader {
	s.rest.Reset(data)
	return s
}

var plainSink io.Writer = struct{ io.Writer }{io.Discard}

func gzipJSON(r *report, level int, target float64) {
	_, text := variedJSON()
	use := func(z io.WriteCloser) { orPanic(z.Write(text)); orPanic(0, z.Close()) }
	byHand := sync.Pool{New: func() any { return orPanic(gzip.NewWriterLevel(nil, level)) }}
	r.compare(
		repeat("iopool", 0, func() { use(orPanic(iopool.NewGzipWriter(io.Discard, level))) }),
		repeat("no pool", target, func() { use(orPanic(gzip.NewWriterLevel(io.Discard, level))) }),
		repeat("sync.Pool", 0.97, func() {
			z := byHand.Get().(*gzip.Writer)
			z.Reset(io.Discard)
			use(z)
			byHand.Put(z)
		}))
}

func gunzipJSON(r *report) {
	_, text := variedJSON()
	var packed bytes.Buffer
	zw := gzip.NewWriter(&packed)
	orPanic(zw.Write(text))
	zw.Close()
	var src plainSource
	use := func(z io.ReadCloser) { orPanic(io.Copy(io.Discard, z)); z.Close() }
	byHand := sync.Pool{New: func() any { return new(gzip.Reader) }}
	r.compare(
		repeat("iopool", 0, func() { use(orPanic(iopool.NewGzipReader(src.of(packed.Bytes())))) }),
		repeat("no pool", 0, func() { use(orPanic(gzip.NewReader(src.of(packed.Bytes())))) }),
		repeat("sync.Pool", 0, func() {
			z := byHand.Get().(*gzip.Reader)
			use(orPanic(z, z.Reset(src.of(packed.Bytes()))))
			byHand.Put(z)
		}))
}

func copyPlain(r *report) {
	var src plainSource
	data := make([]byte, 4<<10)
	r.compare(
		repeat("iopool", 0, func() { orPanic(iopool.Copy(plainSink, src.of(data))) }),
		repeat("io.Copy", 0, func() { orPanic(io.Copy(plainSink, src.of(data))) }))
}

func readAllPlain(r *report) {
	var src plainSource
	data := make([]byte, 64<<10)
	r.compare(
		repeat("iopool.ReadBuffer", 0, func() { orPanic(iopool.ReadBuffer(src.of(data), 1<<20)).Close() }),
		repeat("iopool.ReadAll", 0, func() { orPanic(iopool.ReadAll(src.of(data), 1<<20)) }),
		repeat("io.ReadAll", 0, func() { orPanic(io.ReadAll(src.of(data))) }))
}

func readLine(r *report) {
	var src plainSource
	line := []byte("GET /menu HTTP/1.1\r\n")
	r.compare(
		repeat("iopool", 0, func() {
			b := iopool.NewBufioReader(src.of(line), 4096)
			orPanic(b.ReadSlice('\n'))
			b.Close()
		}),
		repeat("no pool", 0, func() { orPanic(bufio.NewReaderSize(src.of(line), 4096).ReadSlice('\n')) }))
}

func encodeJSON(r *report) {
	records, _ := variedJSON()
	var buffers repool.BufferPool
	r.compare(
		repeat("Encoder", 0, func() { orPanic(0, json.NewEncoder(plainSink).Encode(&records)) }),
		repeat("Encoder, pooled", 0, func() {
			b := buffers.Get()
			orPanic(0, json.NewEncoder(b).Encode(&records))
			orPanic(b.WriteTo(plainSink))
			buffers.Put(b)
		}),
		repeat("Marshal", 0, func() { orPanic(plainSink.Write(orPanic(json.Marshal(&records)))) }))
}

func decodeJSON(r *report) {
	records, text := variedJSON()
	var src plainSource
	r.compare(
		repeat("iopool.ReadBuffer", 0, func() {
			b := orPanic(iopool.ReadBuffer(src.of(text), 1<<20))
			orPanic(0, json.Unmarshal(b.Bytes(), &records))
			b.Close()
		}),
		repeat("Decoder", 0, func() { orPanic(0, json.NewDecoder(src.of(text)).Decode(&records)) }))
}
