package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"net/http"
	"sync"
)

var (
	syncBodies   = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	syncContexts = sync.Pool{New: func() any { return new(requestContext) }}
	syncWriters  = sync.Pool{New: func() any {
		zw, _ := gzip.NewWriterLevel(nil, gzipLevel) // the level is valid
		return zw
	}}
)

// quoteWithSyncPool is the service as tutorials write it: correct, and with no
// cap on what goes back to a pool.
func quoteWithSyncPool(w http.ResponseWriter, r *http.Request) {
	body := syncBodies.Get().(*bytes.Buffer)
	body.Reset()
	defer syncBodies.Put(body) //repool:ignore the missing cap is what this variant shows
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxBody)); err != nil {
		refuse(w, err)
		return
	}

	c := syncContexts.Get().(*requestContext)
	c.reset()
	defer syncContexts.Put(c) //repool:ignore the missing cap is what this variant shows
	if err := c.price(body.Bytes()); err != nil {
		refuse(w, err)
		return
	}

	zw := syncWriters.Get().(*gzip.Writer)
	zw.Reset(w)
	defer syncWriters.Put(zw)
	defer zw.Close()
	setHeaders(w)
	_ = json.NewEncoder(zw).Encode(&c.quote) // fails only if the client has gone
}
