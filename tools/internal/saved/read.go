package saved

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/input"
)

// MaxSize is the size in bytes of the largest file that is read.
const MaxSize = 256 << 20

// A File is a file that was read but not yet decoded.
type File struct {
	Name    string // for messages
	Command string // from its Header; empty when it is some other text
	Data    []byte // UTF-8: the JSON object, or all of the other text
}

// Read reads the file at path, as [Parse] does. It refuses one past [MaxSize].
func Read(path string) (*File, error) {
	f, err := input.Read(context.Background(), path, nil, MaxSize)
	if err != nil {
		return nil, err
	}
	return Parse(f)
}

// resultStart matches how every result begins, on a line of its own.
var resultStart = regexp.MustCompile(`(?m)^[ \t]*\{\s*"version":\s*\d+,\s*"command":`)

// Parse takes a saved result, or any other text. Lines around a result, such as
// those of a log, are left out. It refuses a result that is damaged, and one of a
// newer version.
func Parse(in *input.File) (*File, error) {
	text, err := in.Text()
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, fmt.Errorf("%s is empty", in.Name)
	}
	start := 0
	if at := resultStart.FindIndex(text); at != nil {
		start = at[0]
	} else if !json.Valid(text) {
		return &File{Name: in.Name, Data: text}, nil
	}
	var h Header
	dec := json.NewDecoder(bytes.NewReader(text[start:]))
	err = dec.Decode(&h) // a field of the wrong type is left at zero
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: damaged JSON: %w", in.Name, 1+bytes.Count(text[:start+int(syntax.Offset)-1], []byte("\n")), err)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("%s is cut short: its JSON does not end", in.Name)
	}
	return &File{in.Name, h.Command, text[start:][:dec.InputOffset()]}, h.check(in.Name)
}

func (h Header) check(name string) error {
	switch {
	case h.Version > cli.JSONVersion:
		return fmt.Errorf("%s has format version %d, newer than the version %d that this repool reads; install a newer repool",
			name, h.Version, cli.JSONVersion)
	case h.Version == 0:
		return fmt.Errorf(`%s is JSON, but not a result of repool: it has no "version" number`, name)
	case h.Version < 0:
		return fmt.Errorf("%s has format version %d, which does not exist", name, h.Version)
	case h.Command == "":
		return fmt.Errorf(`%s has no "command" field, so it is not a result that can be shown again`, name)
	}
	return nil
}

// Decode decodes a saved result. Fields that T lacks are ignored.
func Decode[T any](f *File) (*T, error) {
	result := new(T)
	if err := json.Unmarshal(f.Data, result); err != nil {
		return nil, fmt.Errorf("%s is not a valid result of repool %s: %w", f.Name, f.Command, err)
	}
	return result, nil
}
