package iopool

import (
	"compress/flate"
	"compress/zlib"
	"io"

	"github.com/repool/repool"
)

var zlibWriters = compressors{
	format:     "zlib",
	newEncoder: func(w io.Writer, level int) (encoder, error) { return zlib.NewWriterLevel(w, level) },
}

// A ZlibWriter is a [zlib.Writer] on a pooled compressor. Its methods behave as
// those of a [GzipWriter].
type ZlibWriter struct{ stream writer }

// NewZlibWriter is [zlib.NewWriterLevel] with a pooled compressor, which Close
// gives back. It fails only on a level that package zlib does not have.
func NewZlibWriter(w io.Writer, level int) (*ZlibWriter, error) {
	z := new(ZlibWriter)
	if err := z.stream.open(&zlibWriters, w, level, nil); err != nil {
		return nil, err
	}
	return z, nil
}

// Write compresses p. The output may wait for Flush or Close.
func (z *ZlibWriter) Write(p []byte) (int, error) { return z.stream.write(p) }

// Flush writes out all that is pending.
func (z *ZlibWriter) Flush() error { return z.stream.flush() }

// Close ends the stream and gives the compressor back, even if it fails.
func (z *ZlibWriter) Close() error { return z.stream.close() }

// Abort gives the compressor back, and writes nothing more. See [GzipWriter.Abort].
func (z *ZlibWriter) Abort() { z.stream.abort() }

var zlibReaders = decompressors{
	pool:   repool.Pool[*decompressor]{Name: "iopool.zlib.readers", Reset: (*decompressor).reset, Size: (*decompressor).size},
	header: "\x78\x9c",
	start: func(d *decompressor, src flate.Reader) (err error) {
		if d.decoder == nil {
			d.decoder, err = zlib.NewReader(src)
			return err
		}
		return d.decoder.(zlib.Resetter).Reset(src, nil)
	},
}

// A ZlibReader reads a zlib stream with a pooled decompressor. Its methods
// behave as those of a [GzipReader].
type ZlibReader struct{ stream reader }

// NewZlibReader is [zlib.NewReader] with a pooled decompressor, which Close
// gives back. It reads the header; after an error there is nothing to close.
// Unless r is an [io.ByteReader], it may read past the end of the stream.
func NewZlibReader(r io.Reader) (*ZlibReader, error) {
	z := new(ZlibReader)
	if err := z.stream.open(&zlibReaders, r); err != nil {
		return nil, err
	}
	return z, nil
}

// Read reads decompressed bytes. Their checksum is verified only at [io.EOF].
func (z *ZlibReader) Read(p []byte) (int, error) { return z.stream.read(p) }

// Close gives the decompressor back.
func (z *ZlibReader) Close() error { return z.stream.close() }
