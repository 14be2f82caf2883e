package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"image"
	"image/png"
	"io"

	"example.com/squeeze"
)

func writer() {
	w := squeeze.NewWriter(io.Discard) // writer: pool
	w.Write(body)
}

func encoded() {
	w := squeeze.NewWriter(io.Discard) // encoded: pool
	encode(w)
}

func encode(w io.Writer) { json.NewEncoder(w).Encode(1) }

type response struct{ out io.Writer }

func (r *response) Write(p []byte) (int, error) { return r.out.Write(p) }

func wrapped() {
	encode(&response{squeeze.NewWriter(io.Discard)}) // wrapped: pool
}

func signer() {
	s := squeeze.NewSigner()
	s.Write(body) // signer: leave
}

func helper() {
	var buf bytes.Buffer // helper: buffer
	fill(&buf)
}

func fill(w io.Writer) { squeeze.Render(w) }

type page struct{ text bytes.Buffer }

func field() {
	squeeze.Render(&new(page).text) // field: buffer
}

type embedding struct{ io.Writer }

func wrapper() {
	buf := new(bytes.Buffer) // wrapper: buffer
	fill(embedding{io.MultiWriter(buf)})
}

func private() {
	var buf bytes.Buffer
	squeeze.PageSize(buf.Bytes())
}

func compress() {
	z := gzip.NewWriter(io.Discard) // gzip: iopool
	defer func() { z.Close() }()
	z.Write(body)
}

func madeByHelper() { squeeze.Render(newCompressor()) }

func newCompressor() io.Writer {
	z, _ := gzip.NewWriterLevel(io.Discard, gzip.BestSpeed) // made: iopool
	return z
}

func picture() {
	png.Encode(io.Discard, image.NewGray(image.Rect(0, 0, 1, 1))) // image: leave
}

var padded = append(bytes.Repeat([]byte(" "), 50<<10), '1')

func decoder() {
	d := json.NewDecoder(bytes.NewReader(padded))
	d.UseNumber()
	d.Decode(new(any)) // decoder: leave
}
