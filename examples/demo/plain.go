package main

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
)

// quotePlain is the service with no pool.
func quotePlain(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		refuse(w, err)
		return
	}

	c := new(requestContext)
	if err := c.price(body); err != nil {
		refuse(w, err)
		return
	}

	zw, err := gzip.NewWriterLevel(w, gzipLevel)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer zw.Close()
	setHeaders(w)
	_ = json.NewEncoder(zw).Encode(&c.quote) // fails only if the client has gone
}
