package edit

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// A limit on the size of files stands in for a full disk.
func TestWriteLosesNothingWithoutRoom(t *testing.T) {
	const room = 1 << 20
	dir := t.TempDir()
	changes := Changes{
		{filepath.Join(dir, "fits"), []byte("old text"), []byte("new")},
		{filepath.Join(dir, "large"), bytes.Repeat([]byte("o"), room+1), bytes.Repeat([]byte("n"), room+2)},
	}
	for _, c := range changes {
		if err := os.WriteFile(c.File, c.Old, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	err := changes.Write()
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	if err == nil {
		t.Fatal("Write found room")
	}
	for _, c := range changes {
		if now, _ := os.ReadFile(c.File); !bytes.Equal(now, c.Old) {
			t.Errorf("%s has changed", c.File)
		}
	}

	if err := changes.Write(); err != nil {
		t.Fatal(err)
	}
	for _, c := range changes {
		now, _ := os.ReadFile(c.File)
		if info, err := os.Stat(c.File); err != nil || info.Mode().Perm() != 0o600 || !bytes.Equal(now, c.New) {
			t.Errorf("%s has the wrong content or mode (%v)", c.File, err)
		}
	}
	if changes.Write() == nil {
		t.Error("Write overwrote files that had changed since they were read")
	}
}
