// Package input reads the files that a command line names.
package input

import (
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A File is the content of a file or of standard input.
type File struct {
	Name string // for messages
	Data []byte
}

// Read reads the file at path, or stdin if path is "-", and refuses more than
// limit bytes. It gives up when ctx ends, as a terminal or a pipe may never end.
func Read(ctx context.Context, path string, stdin io.Reader, limit int) (*File, error) {
	f := &File{Name: path}
	if path == "-" {
		f.Name = "standard input"
	}
	done := make(chan error, 1)
	go func() { done <- f.read(path, stdin, int64(limit)) }()
	select {
	case err := <-done:
		return f, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (f *File) read(path string, r io.Reader, limit int64) (err error) {
	tooLarge := fmt.Errorf("%s is larger than the limit of %d MiB", f.Name, limit>>20)
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.Size() > limit {
			return tooLarge
		}
		r = file
	}
	if f.Data, err = io.ReadAll(io.LimitReader(r, limit+1)); int64(len(f.Data)) > limit {
		return tooLarge
	}
	return err
}

// Text returns the content as UTF-8, without a byte order mark.
func (f *File) Text() ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), f.Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	return text, nil
}

// Lines yields the number of each line of text, from 1, and the line without
// its ending: LF, CRLF or CR.
func Lines(text []byte) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(string(text)) {
			for part := range strings.SplitSeq(strings.TrimRight(line, "\r\n"), "\r") {
				// Joining files leaves their byte order marks at the start of lines.
				if number++; !yield(number, strings.TrimPrefix(part, "\ufeff")) {
					return
				}
			}
		}
	}
}
