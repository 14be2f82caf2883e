package advise

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/google/pprof/profile"
)

// maxProfileSize is the limit on one profile, before and after decompression.
const maxProfileSize = 512 << 20

var errTooLarge = fmt.Errorf("too large: the limit is %d MiB a profile, after decompression", maxProfileSize>>20)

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

// readProfile is profile.Parse with a limit, which that has not.
func readProfile(r io.Reader) (*profile.Profile, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxProfileSize+1))
	if err == nil {
		err = checkUnpackedSize(data)
	}
	if err != nil {
		return nil, err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return nil, fmt.Errorf("not a pprof profile, or damaged or cut short (%.200s); it starts with %.24q", err.Error(), data)
	}
	return p, nil
}

func checkUnpackedSize(data []byte) error {
	size := int64(len(data))
	if zr, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		size, _ = io.CopyN(io.Discard, zr, maxProfileSize+1) // the parser reports damage
	}
	if size > maxProfileSize {
		return errTooLarge
	}
	return nil
}
