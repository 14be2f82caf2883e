package edit

import (
	"bytes"
	"errors"
	"fmt"
	"os"
)

// Write writes every file, or none.
func (cs Changes) Write() error {
	for _, c := range cs {
		now, err := os.ReadFile(c.File)
		if err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		}
		if !bytes.Equal(now, c.Old) {
			return fmt.Errorf("nothing was changed, because something else has just written to %s", c.File)
		}
	}
	for i, c := range cs {
		err := overwrite(c.File, c.Old, c.New)
		if err == nil {
			continue
		}
		var undo error
		for _, done := range cs[:i] {
			undo = errors.Join(undo, overwrite(done.File, done.New, done.Old))
		}
		if undo != nil {
			return fmt.Errorf("%w; and the files before it could not all be put back: %w", err, undo)
		}
		return fmt.Errorf("nothing was changed: %w", err)
	}
	return nil
}

// overwrite replaces a file's content in place, which keeps its mode, owner and
// links. It takes the room that it needs before it touches the old content, so
// a full disk loses nothing.
func overwrite(name string, from, to []byte) (err error) {
	f, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	size := int64(len(from))
	if _, err := f.WriteAt(to[min(len(from), len(to)):], size); err != nil {
		return errors.Join(err, f.Truncate(size))
	}
	if n, err := f.Write(to); err != nil {
		_, undo := f.WriteAt(from[:min(n, len(from))], 0)
		return errors.Join(err, undo, f.Truncate(size))
	}
	return f.Truncate(int64(len(to)))
}
