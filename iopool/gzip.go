package iopool

import (
	"compress/flate"
	"compress/gzip"
	"io"

	"github.com/repool/repool"
)

var gzipWriters = compressors{
	format:     "gzip",
	newEncoder: func(w io.Writer, level int) (encoder, error) { return gzip.NewWriterLevel(w, level) },
}

// A GzipWriter is a [gzip.Writer] on a pooled compressor. Its methods may be
// called from several goroutines, and take turns.
type GzipWriter struct {
	gzip.Header // written at the first Write, Flush or Close

	stream writer
}

// NewGzipWriter is [gzip.NewWriterLevel] with a pooled compressor, which Close
// gives back. It fails only on a level that package gzip does not have.
func NewGzipWriter(w io.Writer, level int) (*GzipWriter, error) {
	const unknownOS = 255
	z := &GzipWriter{Header: gzip.Header{OS: unknownOS}}
	if err := z.stream.open(&gzipWriters, w, level, &z.Header); err != nil {
		return nil, err
	}
	return z, nil
}

// Write compresses p. The output may wait for Flush or Close.
func (z *GzipWriter) Write(p []byte) (int, error) { return z.stream.write(p) }

// Flush writes out all that is pending, as [gzip.Writer.Flush] does.
func (z *GzipWriter) Flush() error { return z.stream.flush() }

// Close ends the stream and gives the compressor back, even if it fails. Later
// calls return the same result.
func (z *GzipWriter) Close() error { return z.stream.close() }

// Abort gives the compressor back without ending the stream, and writes nothing
// more. After Close it does nothing, so defer Abort and end with Close: then a
// panic or an early return cannot pass off part of the data as the whole.
//
// Close after Abort writes nothing. It returns [ErrClosed] if there was data, and
// otherwise nil.
func (z *GzipWriter) Abort() { z.stream.abort() }

var gzipReaders = decompressors{
	pool:   repool.Pool[*decompressor]{Name: "iopool.gzip.readers", Reset: (*decompressor).reset, Size: (*decompressor).size},
	header: "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff",
	start: func(d *decompressor, src flate.Reader) error {
		if d.decoder == nil {
			d.decoder = new(gzip.Reader)
		}
		return d.decoder.(*gzip.Reader).Reset(src)
	},
}

// A GzipReader is a [gzip.Reader] on a pooled decompressor. Its methods may be
// called from several goroutines.
type GzipReader struct {
	gzip.Header // of the first member; it stays valid after Close

	stream reader
}

// NewGzipReader is [gzip.NewReader] with a pooled decompressor, which Close
// gives back. It reads the header; after an error there is nothing to close.
// Unless r is an [io.ByteReader], it may read past the end of the stream.
func NewGzipReader(r io.Reader) (*GzipReader, error) {
	z := new(GzipReader)
	if err := z.stream.open(&gzipReaders, r); err != nil {
		return nil, err
	}
	z.Header = z.stream.d.decoder.(*gzip.Reader).Header
	return z, nil
}

// Multistream with false makes Read stop at the end of the current member, as
// [gzip.Reader.Multistream] does. To go on, call NewGzipReader again with the
// same source, which must be an [io.ByteReader].
func (z *GzipReader) Multistream(ok bool) {
	decoder := z.stream.enter()
	defer z.stream.leave()
	if decoder != nil {
		decoder.(*gzip.Reader).Multistream(ok)
	}
}

// Read reads decompressed bytes. Their checksum is verified only at [io.EOF].
func (z *GzipReader) Read(p []byte) (int, error) { return z.stream.read(p) }

// Close gives the decompressor back, and returns what [gzip.Reader.Close] would.
// If a Read is under way, Close returns nil at once, and that Read gives it back.
func (z *GzipReader) Close() error { return z.stream.close() }
