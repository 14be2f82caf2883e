package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
)

func TestHashesInOrder(t *testing.T) {
	tree := fstest.MapFS{}
	var want strings.Builder
	for i := range 100 {
		name := fmt.Sprintf("d%d/f%02d", i/10, i)
		data := []byte(strings.Repeat(name, (100-i)*100)) // the first take longest
		tree[name] = &fstest.MapFile{Data: data}
		fmt.Fprintf(&want, "%x  %s\n", sha256.Sum256(data), name)
	}
	if runtime.GOOS != "windows" {
		tree["two\nlines"] = &fstest.MapFile{}
		fmt.Fprintf(&want, "\\%x  two\\nlines\n", sha256.Sum256(nil))
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", tree); err != nil {
		t.Fatal(err)
	}

	var stdout, stderr strings.Builder
	if status := run(t.Context(), []string{"-workers", "8"}, &stdout, &stderr); status != 0 || stdout.String() != want.String() {
		t.Errorf("status %d, %s\ngot:\n%swant:\n%s", status, &stderr, &stdout, &want)
	}
}

func TestFailures(t *testing.T) {
	r, closedPipe := io.Pipe()
	r.Close()
	for _, tt := range []struct {
		args   []string
		stdout io.Writer
		status int
		says   string
	}{
		{[]string{"absent"}, io.Discard, 1, "absent"},
		{[]string{"-workers", "0"}, io.Discard, 2, "Max is 0"},
		{[]string{"a", "b"}, io.Discard, 2, "usage"},
		{nil, closedPipe, 2, "closed pipe"},
	} {
		var stderr strings.Builder
		if status := run(t.Context(), tt.args, tt.stdout, &stderr); status != tt.status || !strings.Contains(stderr.String(), tt.says) {
			t.Errorf("%v: status %d, %q; want %d and %q", tt.args, status, &stderr, tt.status, tt.says)
		}
	}
}
