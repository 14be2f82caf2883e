package receipt

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"hash/crc32"
	"io"
	"testing"
)

func TestSend(t *testing.T) {
	for _, item := range []Item{{"biscuits", 250}, {"tea", 3}} {
		var sent bytes.Buffer
		if err := Send(&sent, []Item{item}); err != nil {
			t.Fatal(err)
		}
		zr, err := gzip.NewReader(&sent)
		if err != nil {
			t.Fatal(err)
		}
		line := fmt.Appendln(nil, item.Name, item.Cents)
		want := fmt.Sprintf("%08x\n%s", crc32.ChecksumIEEE(line), line)
		if got, err := io.ReadAll(zr); string(got) != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}

var basketSize = 1000

func BenchmarkSend(b *testing.B) {
	for b.Loop() {
		if err := Send(io.Discard, Basket(basketSize)); err != nil {
			b.Fatal(err)
		}
	}
}
