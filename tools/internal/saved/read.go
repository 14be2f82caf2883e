package saved

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/repool/repool/tools/internal/cli"
)

// MaxSize is the size in bytes of the largest file that is read.
const MaxSize = 256 << 20

// A File is a file that was read but not yet decoded.
type File struct {
	Name    string // for messages
	Command string // from its Header; empty when it is some other text
	Data    []byte // UTF-8: the JSON object, or all of the other text
}

// Read reads the file at path, as [ReadFrom] does.
func Read(path string) (*File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Size() > MaxSize {
		return nil, tooLarge(path)
	}
	return ReadFrom(path, f)
}

// ReadFrom reads a saved result, or any other text, in UTF-8 or in UTF-16 with a
// byte order mark. Lines around a saved result are left out. It refuses input
// past [MaxSize], a result that is damaged, and one of a newer version.
func ReadFrom(name string, r io.Reader) (*File, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxSize {
		return nil, tooLarge(name)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fmt.Errorf("%s is empty", name)
	}
	file := &File{Name: name, Data: data}
	return file, file.findResult()
}

func tooLarge(name string) error {
	return fmt.Errorf("%s is larger than the limit of %d MiB", name, MaxSize>>20)
}

var resultStart = regexp.MustCompile(`^\s*\{\s*("version"\s*:\s*\d|"command"\s*:\s*"(bench|load|advise)"|$)`)

// nextObject returns text from the first brace that starts a line, or nil.
func nextObject(text []byte) []byte {
	for line := range bytes.Lines(text) {
		if indent := len(line) - len(bytes.TrimLeft(line, " \t")); bytes.HasPrefix(line[indent:], []byte("{")) {
			return text[indent:]
		}
		text = text[len(line):]
	}
	return nil
}

// findResult narrows f to the first saved result in it, if there is one. Other
// objects, such as the lines of a JSON log, are passed over.
func (f *File) findResult() error {
	whole := len(bytes.TrimSpace(f.Data))
	for rest := nextObject(f.Data); rest != nil; rest = nextObject(rest) {
		var h Header
		dec := json.NewDecoder(bytes.NewReader(rest))
		err := dec.Decode(&h)
		object := rest[:dec.InputOffset()]
		alone := len(object) == whole
		syntax, malformed := errors.AsType[*json.SyntaxError](err)
		cut := errors.Is(err, io.ErrUnexpectedEOF)
		switch {
		case cut && resultStart.Match(rest):
			return fmt.Errorf("%s is cut short: its JSON does not end", f.Name)
		case cut:
			return nil
		case malformed && resultStart.Match(rest):
			line := 1 + bytes.Count(f.Data[:len(f.Data)-len(rest)+int(syntax.Offset)-1], []byte("\n"))
			return fmt.Errorf("%s:%d: damaged JSON: %w", f.Name, line, err)
		case malformed:
			rest = rest[max(int(syntax.Offset)-1, 1):]
		case alone && h.Version != 0, h.Version != 0 && h.Command != "":
			f.Command, f.Data = h.Command, object
			return h.check(f.Name)
		case alone:
			return fmt.Errorf(`%s is JSON, but not a result of repool: it has no "version" number`, f.Name)
		default:
			rest = rest[max(len(object), 1):]
		}
		// Go on from the next line, unless this is the start of one.
		if f.Data[len(f.Data)-len(rest)-1] != '\n' {
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
		}
	}
	return nil
}

func (h Header) check(name string) error {
	switch {
	case h.Version > cli.JSONVersion:
		return fmt.Errorf("%s has format version %d, newer than the version %d that this repool reads; install a newer repool",
			name, h.Version, cli.JSONVersion)
	case h.Version < 1:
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
