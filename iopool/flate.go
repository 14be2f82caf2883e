package iopool

import (
	"compress/flate"
	"io"

	"github.com/repool/repool"
)

var flateWriters = compressors{
	format:     "flate",
	newEncoder: func(w io.Writer, level int) (encoder, error) { return flate.NewWriter(w, level) },
}

// A FlateWriter is a [flate.Writer] on a pooled compressor. Its methods behave
// as those of a [GzipWriter].
type FlateWriter struct{ stream writer }

// NewFlateWriter is [flate.NewWriter] with a pooled compressor, which Close
// gives back. It fails only on a level that package flate does not have.
func NewFlateWriter(w io.Writer, level int) (*FlateWriter, error) {
	z := new(FlateWriter)
	if err := z.stream.open(&flateWriters, w, level, nil); err != nil {
		return nil, err
	}
	return z, nil
}

// Write compresses p. The output may wait for Flush or Close.
func (z *FlateWriter) Write(p []byte) (int, error) { return z.stream.write(p) }

// Flush writes out all that is pending.
func (z *FlateWriter) Flush() error { return z.stream.flush() }

// Close ends the stream and gives the compressor back, even if it fails.
func (z *FlateWriter) Close() error { return z.stream.close() }

// Abort gives the compressor back, and writes nothing more. See [GzipWriter.Abort].
func (z *FlateWriter) Abort() { z.stream.abort() }

var flateReaders = decompressors{
	pool: repool.Pool[*decompressor]{Name: "iopool.flate.readers", Reset: (*decompressor).reset, Size: (*decompressor).size},
	start: func(d *decompressor, src flate.Reader) error {
		if d.decoder == nil {
			d.decoder = flate.NewReader(src)
			return nil
		}
		return d.decoder.(flate.Resetter).Reset(src, nil)
	},
}

// A FlateReader reads a DEFLATE stream with a pooled decompressor. Its methods
// behave as those of a [GzipReader].
type FlateReader struct{ stream reader }

// NewFlateReader is [flate.NewReader] with a pooled decompressor, which Close
// gives back. Unless r is an [io.ByteReader], it may read past the end of the
// stream.
func NewFlateReader(r io.Reader) *FlateReader {
	z := new(FlateReader)
	_ = z.stream.open(&flateReaders, r) // there is no header to refuse
	return z
}

// Read reads decompressed bytes.
func (z *FlateReader) Read(p []byte) (int, error) { return z.stream.read(p) }

// Close gives the decompressor back.
func (z *FlateReader) Close() error { return z.stream.close() }
