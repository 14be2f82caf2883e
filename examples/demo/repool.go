package main

import (
	"encoding/json"
	"net/http"

	"github.com/repool/repool"
	"github.com/repool/repool/iopool"
)

var (
	bodies   = repool.BufferPool{Name: "bodies"}
	contexts = repool.Pool[*requestContext]{Name: "contexts", Reset: (*requestContext).reset}
)

// quoteWithRepool is the service with repool.
func quoteWithRepool(w http.ResponseWriter, r *http.Request) {
	body := bodies.Get()
	defer bodies.Put(body)
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxBody)); err != nil {
		refuse(w, err)
		return
	}

	c := contexts.Get()
	defer contexts.Put(c)
	if err := c.price(body.Bytes()); err != nil {
		refuse(w, err)
		return
	}

	zw, err := iopool.NewGzipWriter(w, gzipLevel)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer zw.Close() // gives the compressor back
	setHeaders(w)
	_ = json.NewEncoder(zw).Encode(&c.quote) // fails only if the client has gone
}
