// Package receipt is the slow package of docs/tutorial.md. It reuses nothing.
package receipt

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"hash/crc32"
	"io"
)

// An Item is one line of a receipt.
type Item struct {
	Name  string
	Cents int
}

// Basket returns n items.
func Basket(n int) []Item {
	items := make([]Item, n)
	for i := range items {
		items[i] = Item{"a bag of dark roast coffee, ground for a stovetop pot", 100 + i%100}
	}
	return items
}

// Send writes a gzipped receipt that begins with its checksum.
func Send(w io.Writer, items []Item) error {
	var page bytes.Buffer
	for _, item := range items {
		page.WriteString(item.Name)
		fmt.Fprintln(&page, "", item.Cents)
	}

	zw, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(zw, "%08x\n%s", crc32.ChecksumIEEE(page.Bytes()), page.Bytes()); err != nil {
		return err
	}
	return zw.Close()
}
