// Package failed has Puts of what a constructor returns.
package failed

import (
	"compress/gzip"
	"io"
	"sync"
)

var readers sync.Pool

func open(from io.Reader) (*gzip.Reader, error) {
	if z, ok := readers.Get().(*gzip.Reader); ok {
		return z, z.Reset(from)
	}
	return gzip.NewReader(from)
}

func DeferredBeforeTheCheck(from io.Reader) ([]byte, error) {
	z, err := open(from)
	defer readers.Put(z) // want wrong-shape
	if err != nil {
		return nil, err
	}
	return io.ReadAll(z)
}

func DeferredAfterTheCheck(from io.Reader) ([]byte, error) {
	z, err := open(from)
	if err != nil {
		return nil, err
	}
	defer readers.Put(z)
	return io.ReadAll(z)
}

func putUnlessNil(z *gzip.Reader) {
	if z != nil {
		readers.Put(z)
	}
}

func ThePutChecks(from io.Reader) error {
	z, err := open(from)
	if err != nil {
		putUnlessNil(z)
	}
	return err
}
