package takenback

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"sync"
)

var readers = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

func BodyIsReadLater(conn io.Reader) (*http.Request, error) {
	r := readers.Get().(*bufio.Reader)
	defer readers.Put(r)
	r.Reset(conn)
	return http.ReadRequest(r) // want escape
}

func BodyPutBeforeTheHandler(w http.ResponseWriter, r *http.Request, next http.Handler) {
	b := blocks.Get().(*[512]byte)
	n, _ := r.Body.Read(b[:])
	r.Body = io.NopCloser(bytes.NewReader(b[:n]))
	blocks.Put(b)
	next.ServeHTTP(w, r) // want use-after-put
}

type packer struct{ zip *gzip.Writer }

var packers = sync.Pool{New: func() any { return &packer{gzip.NewWriter(nil)} }}

func PartThatNewMade(w io.Writer) error {
	p := packers.Get().(*packer)
	zip := p.zip
	p.zip.Reset(w)
	packers.Put(p)
	return zip.Close() // want use-after-put
}

type (
	chain     struct{ links []*[512]byte }
	tidyChain struct{ links []*[512]byte }
)

func Chains() (io.Closer, io.Closer) { return new(chain), new(tidyChain) }

func (c *chain) Close() error {
	for _, b := range c.links {
		blocks.Put(b) // want double-put
	}
	return nil
}

func (c *tidyChain) Close() error {
	for _, b := range c.links {
		blocks.Put(b)
	}
	c.links = c.links[:0]
	return nil
}

func AppendedToTheCallersScratch(scratch [][]byte) {
	b := blocks.Get().(*[512]byte)
	scratch = append(scratch, b[:])
	blocks.Put(b)
}

type parcel struct {
	sync.Mutex
	size int
}

var parcels = sync.Pool{New: func() any { return new(parcel) }}

type pipeline struct{ ordered, work chan *parcel }

func (p *pipeline) SentToBothAndLocked() {
	c := parcels.Get().(*parcel)
	c.Lock()
	p.ordered <- c
	p.work <- c
}

func (p *pipeline) Deliver() {
	for c := range p.ordered {
		c.Lock()
		c.Unlock()
		parcels.Put(c)
	}
}

func (p *pipeline) Drain() {
	for c := range p.ordered {
		parcels.Put(c)
	}
}
