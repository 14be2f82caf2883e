// Package saved writes and reads the JSON files in which commands keep their
// results. Each is one object that starts with a [Header].
package saved

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/repool/repool/tools/internal/cli"
)

// A Header says what a file holds. A command's result embeds it first.
type Header struct {
	Version int    `json:"version"` // of the format
	Command string `json:"command"` // that made it: "bench", "load", ...
}

// NewHeader returns the header for a result of the named command.
func NewHeader(command string) Header { return Header{cli.JSONVersion, command} }

// Write saves result, which embeds a [Header], as the JSON that -format json
// prints. A reader of path sees the old file or the whole new one, never a part.
// A symbolic link is followed, and a device or a pipe is written in place.
func Write[T any](path string, result T) error {
	var data bytes.Buffer
	if err := cli.WriteJSON(&data, result); err != nil {
		return cannotSave(path, err)
	}
	return cannotSave(path, replace(path, data.Bytes()))
}

// CheckWritable reports why [Write] to path would fail, so that a command can
// say so before it spends minutes measuring. It leaves the file as it is.
func CheckWritable(path string) error {
	target, old := resolve(path)
	if old != nil && old.IsDir() {
		return cannotSave(path, errors.New("it is a directory"))
	}
	if old != nil && !old.Mode().IsRegular() {
		return nil
	}
	f, err := createBeside(target)
	if err != nil {
		return cannotSave(path, err)
	}
	return cannotSave(path, errors.Join(f.Close(), os.Remove(f.Name())))
}

func replace(path string, data []byte) error {
	target, old := resolve(path)
	if old != nil && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666)
	}
	f, err := createBeside(target)
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if old != nil {
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	_, err = f.Write(data)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), target)
}

// resolve returns the file that path leads to, and its state if it exists.
func resolve(path string) (string, fs.FileInfo) {
	info, err := os.Stat(path)
	if err != nil {
		return path, nil
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return path, info
}

// createBeside makes a new file in path's directory. Unlike os.CreateTemp, it
// leaves the permissions to the umask.
func createBeside(path string) (*os.File, error) {
	name := filepath.Join(filepath.Dir(path), fmt.Sprintf(".repool-%x.tmp", rand.Uint64()))
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func cannotSave(path string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err // its path is that of the temporary file
	}
	return fmt.Errorf("cannot save to %s: %w", path, err)
}
