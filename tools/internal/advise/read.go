package advise

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/google/pprof/profile"
)

// The limits on one profile, after decompression.
const (
	maxProfileSize = 512 << 20
	maxRecords     = 20_000_000 // samples, locations, functions and strings
)

var (
	errTooLarge = fmt.Errorf("too large: the limit is %d MiB a profile, after decompression", maxProfileSize>>20)
	errCutShort = errors.New("the profile is cut short; was it copied whole?")
	errEmpty    = errors.New("it is empty, so it is not a profile")
)

func readFile(name string) (*profile.Profile, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err) // the caller names the file
	}
	defer f.Close()
	switch info, err := f.Stat(); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder; name profile files, or add -bench to profile a package's benchmarks")
	case info.Size() > maxProfileSize:
		return nil, errTooLarge
	}
	return readProfile(f)
}

// readProfile reads a profile in pprof's binary format, gzipped or not.
func readProfile(r io.Reader) (*profile.Profile, error) {
	data, err := inflate(r)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errCutShort
	case err != nil:
		return nil, fmt.Errorf("cannot read it, or it is damaged: %w", err)
	case len(data) == 0:
		return nil, errEmpty
	case len(data) > maxProfileSize:
		return nil, errTooLarge
	}
	if err := checkFraming(data); err != nil {
		return nil, err
	}
	p, err := profile.ParseUncompressed(data)
	if err == nil {
		err = p.CheckValid()
	}
	if err != nil {
		return nil, fmt.Errorf("not a valid profile; it is damaged or cut short: %.200s", err.Error())
	}
	return p, nil
}

// inflate returns at most one byte more than maxProfileSize. Go's profiles
// come gzipped, and archiving often gzips them again.
func inflate(r io.Reader) ([]byte, error) {
	for range 2 {
		buffered := bufio.NewReader(io.LimitReader(r, 2*maxProfileSize))
		r = buffered
		if magic, _ := buffered.Peek(2); string(magic) != "\x1f\x8b" { // an error comes again below
			break
		}
		var err error
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return io.ReadAll(io.LimitReader(r, maxProfileSize+1))
}

// checkFraming walks the top-level fields of profile.proto. That tells a
// truncated profile from another kind of file, which the parser's errors do
// not, and bounds what the parser will allocate.
func checkFraming(data []byte) error {
	const varint, delimited = 0, 2 // wire types
	if err := knownOtherKind(data); err != nil {
		return err
	}
	notProfile := errors.New("not a pprof profile")
	for records := 0; len(data) > 0; records++ {
		if records == maxRecords {
			return fmt.Errorf("too large: the limit is %d million records a profile", maxRecords/1_000_000)
		}
		tag, n := binary.Uvarint(data)
		field, wire := tag>>3, tag&7
		if n <= 0 || field == 0 || field > 31 || wire != varint && wire != delimited {
			if records < 4 {
				return notProfile
			}
			return errors.New("not a valid profile; it is damaged")
		}
		value, m := binary.Uvarint(data[n:])
		if m < 0 {
			return notProfile
		}
		data = data[n+m:]
		if m == 0 || wire == delimited && value > uint64(len(data)) {
			if records == 0 {
				return notProfile
			}
			return errCutShort
		}
		if wire == delimited {
			data = data[value:]
		}
	}
	return nil
}

// knownOtherKind names the files that are most often given by mistake.
func knownOtherKind(data []byte) error {
	head := data[:min(len(data), 64)]
	switch kind := http.DetectContentType(data); {
	case bytes.HasPrefix(head, []byte("go 1.")) && bytes.Contains(head, []byte(" trace\x00")):
		return errors.New("it is an execution trace, not a pprof profile")
	case bytes.HasPrefix(head, []byte("\x7fELF")), bytes.HasPrefix(head, []byte("MZ")), bytes.HasPrefix(head, []byte("\xcf\xfa\xed\xfe")):
		return errors.New("it is a program, not a pprof profile; Go's profiles need no binary beside them")
	case strings.HasPrefix(kind, "text/html"):
		return errors.New("it is an HTML page, not a pprof profile")
	case strings.HasPrefix(kind, "text/") && bytes.Contains(head, []byte(" profile: ")):
		return errors.New("it is a profile's text form, not a pprof profile; fetch it without debug=1")
	case strings.HasPrefix(kind, "text/"):
		return errors.New("it is text, not a pprof profile")
	}
	return nil
}
