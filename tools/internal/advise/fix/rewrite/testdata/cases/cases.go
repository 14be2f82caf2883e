// Package cases has the comment "fix" at each line to rewrite, and "no:" with a
// part of the reason at each to leave. Its test holds for both versions.
package cases

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/json"
	"fmt"
	"io"
	"io/ioutil"
	"math"
	"regexp"
	"strings"
)

// HTMLPage keeps its comment.
func HTMLPage(w io.Writer, n int) (string, error) {
	var buf bytes.Buffer // fix
	fmt.Fprint(&buf, n)
	if n < 0 {
		buf = bytes.Buffer{}
	}
	_, err := w.Write(buf.Bytes())
	return buf.String(), err
}

func sized(n uint) string {
	buf := bytes.NewBuffer(make([]byte, 0, n+math.MaxInt8)) // fix
	other := new(bytes.Buffer)                              // fix
	buf.WriteString("a")
	buf.WriteTo(other)
	return other.String()
}

type row []int

func distance(n int) (sum int) {
	above, here := make([]int, n), make(row, n+1) // fix
	for i := range above {
		sum += above[i] + here[i]
		above[i], here[i] = 1, 2
	}
	return sum
}

func capacities(n int) (int, int, int) {
	a := make([]byte, n)      // fix
	b := make([]byte, 0, n)   // fix
	c := make([]byte, 1, n+1) // fix
	return cap(a), cap(b), cap(c)
}

func converted(s string) string {
	r, raw := []rune(s), []byte(s) // fix
	r[0], raw[0] = 'A', 'B'
	return string(r) + string(raw)
}

type parser struct {
	src   string
	words []string
	table [64]int
}

func (p *parser) split() { p.table[0]++; p.words = append(p.words, p.src) }

func parse(src string) ([]string, int) {
	p := &parser{src: src} // fix
	p.split()
	var q parser // fix
	q.split()
	r := parser{ // fix
		src: q.src,
	}
	r.split()
	whole := r
	return p.words, p.table[0] + q.table[0] + whole.table[0]
}

func header(r io.Reader) byte {
	var head [512]byte // fix
	r.Read(head[:])
	return head[len(head)-1]
}

func pack(w io.Writer, r io.Reader) error {
	zw := gzip.NewWriter(w) // fix
	zw.Name = "name"
	if _, err := io.Copy(zw, r); err != nil { // fix
		return err
	}
	return zw.Close()
}

func unpack(r io.Reader) (string, error) {
	zr, err := gzip.NewReader(r) // fix
	if err != nil {
		return "", err
	}
	text, err := ioutil.ReadAll(zr) // fix
	return zr.Name + string(text), err
}

func others(w io.Writer, level int) error {
	fw, _ := flate.NewWriter(w, flate.BestSpeed) // fix
	defer fw.Close()
	zw, err := zlib.NewWriterLevel(fw, level) // fix
	if err != nil {
		return err
	}
	return zw.Close()
}

func lines(w io.Writer, r io.Reader) error {
	br := bufio.NewReader(r)        // fix
	bw := bufio.NewWriterSize(w, 8) // fix
	line, err := br.ReadSlice('\n')
	if write(bw, line); err != nil {
		return err
	}
	return bw.Flush()
}

func write(w *bufio.Writer, line []byte) { w.Write(line) }

func kept(n int) []byte {
	return make([]byte, n) // no: may be returned
}

func looped(n int) {
	for range n {
		b := make([]byte, n) // no: in a loop
		b[0]++
	}
}

func null() ([]byte, error) {
	var buf bytes.Buffer // no: whether its Bytes are nil
	return json.Marshal(buf.Bytes())
}

func room() int {
	var buf bytes.Buffer // no: capacity
	return buf.Cap()
}

func empty(n int) bool {
	b := make([]byte, n) // no: whether it is nil
	return b == nil
}

func local(n int) int {
	type cell struct{ n int }
	cells := make([]cell, n) // no: cannot be named
	return len(cells)
}

func shadow(p *parser) {
	if p != nil {
		p := &parser{src: p.src} // no: made from the variable
		p.split()
	}
}

func late(r io.Reader) {
	zr := flate.NewReader(r) // no: after Close
	zr.Close()
	zr.Read(nil)
}

func unchecked(r io.Reader) {
	zr, _ := gzip.NewReader(r) // no: does not return its error
	zr.Read(nil)
}

func seeded(data []byte) string {
	buf := bytes.NewBuffer(data) // no: no mechanical rewrite
	return buf.String()
}

func encoded(text string) ([]byte, error) {
	var buf bytes.Buffer // fix
	if text == "" {
		return buf.Bytes(), nil
	}
	err := json.NewEncoder(&buf).Encode(text)
	return buf.Bytes(), err
}

func neverNil(text string) (frame struct{ body []byte }) {
	buf := bytes.NewBuffer([]byte{}) // fix
	buf.WriteString(text)
	frame.body = buf.Bytes()
	return frame
}

func twins() ([]byte, []byte) {
	var buf bytes.Buffer // no: may be returned
	buf.WriteByte(1)
	return buf.Bytes(), buf.Bytes()
}

func rewritten() []byte {
	var buf bytes.Buffer // no: may be returned
	buf.WriteByte(1)
	result := buf.Bytes()
	buf.Reset()
	buf.WriteByte(2)
	return result
}

func replaced(other *bytes.Buffer) []byte {
	buf := new(bytes.Buffer) // no: may be returned
	if other != nil {
		buf = other
	}
	return buf.Bytes()
}

func pointedAt(other *bytes.Buffer) []byte {
	buf := new(bytes.Buffer) // no: may be returned
	if p := &buf; other != nil {
		*p = other
	}
	return buf.Bytes()
}

func overwritten(data []byte) []byte {
	buf := new(bytes.Buffer) // no: may be returned
	if data == nil {
		buf.WriteByte(1)
	} else {
		*buf = bytes.Buffer{}
	}
	return buf.Bytes()
}

func drained(r io.Reader) []byte {
	var buf bytes.Buffer // no: may be returned
	io.Copy(&buf, r)
	return buf.Bytes()
}

func joined(words ...string) string {
	var sb strings.Builder // fix
	for i, word := range words {
		fmt.Fprint(&sb, i)
		sb.WriteString(word)
	}
	return sb.String()
}

func prefixes(text string) (all []string) {
	sb := new(strings.Builder) // no: many times
	for _, r := range text {
		sb.WriteRune(r)
		all = append(all, sb.String())
	}
	return all
}

func handedOn(add func(*strings.Builder)) string {
	var sb strings.Builder // no: function value
	add(&sb)
	return sb.String()
}

func printed() string {
	var sb strings.Builder // no: only a strings.Builder
	return fmt.Sprint(&sb)
}

func fields(r io.Reader) (all []string, err error) {
	sc := bufio.NewScanner(r) // fix
	sc.Split(bufio.ScanWords)
	for sc.Scan() {
		all = append(all, string(sc.Bytes()))
	}
	return all, sc.Err()
}

func firstLine(r io.Reader) []byte {
	sc := bufio.NewScanner(r) // no: may be returned
	sc.Scan()
	return sc.Bytes()
}

func splitBy(r io.Reader, split bufio.SplitFunc) bool {
	sc := bufio.NewScanner(r) // no: split function
	sc.Split(split)
	return sc.Scan()
}

func lengths(words []string) ([]int, []int, row, error) {
	var none []int
	late := make(row, 0)
	some := []int{}
	for _, word := range words {
		if word == "" {
			return nil, nil, nil, io.EOF
		}
		none = append(none, len(word)) // fix
		some = append(some, len(word)) // fix
		late = append(late, len(word)) // fix
	}
	return none, some, late, nil
}

func guessed(words []string, n int) ([]string, []int, []string) {
	var long []string
	for _, word := range words {
		if word == "" {
			continue
		}
		long = append(long, word) // no: not known
	}
	var counted []int
	for i := range n {
		counted = append(counted, i) // no: not known
	}
	headed := []string{"head"}
	for _, word := range words {
		headed = append(headed, word) // no: not an empty slice
	}
	return long, counted, headed
}

func batched(r row, send func(row)) {
	var batch row
	for _, n := range r {
		batch = append(batch, n) // no: not known
		if len(batch) == 10 {
			send(batch)
			batch = nil
		}
	}
}

func forked(r row) (all []row) {
	var stem, branch row
	var base row
	for _, n := range r {
		base, branch = stem, append(base, n) // no: no mechanical rewrite
		all = append(all, branch)
	}
	return all
}

func literal() []byte {
	buf := bytes.Buffer{} // fix
	buf.WriteByte(1)
	return buf.Bytes()
}

func flattened(rows []row) []int {
	var all []int
	for _, r := range rows {
		for _, n := range r {
			all = append(all, n) // no: not an empty slice
		}
	}
	return all
}

func squeeze(text string) string {
	spaces := regexp.MustCompile(`\s+`)             // fix
	if regexp.MustCompile("^#").MatchString(text) { // fix
		return ""
	}
	return spaces.ReplaceAllString(text, " ")
}

func patterns(text string) bool {
	const digits = `\d`
	longest := regexp.MustCompile("a|ab") // no: may be changed
	longest.Longest()
	a := regexp.MustCompile(text)   // no: not a constant
	b := regexp.MustCompile(digits) // no: not a constant
	c := regexp.MustCompile("(")    // no: does not compile
	return a.MatchString(b.FindString(c.FindString(text)))
}
