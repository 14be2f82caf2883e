package input

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestLinesAsPeopleSaveThem(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("é\r\n\r\nb\r\n")
	for _, text := range []string{"é\n\nb", "\ufeffé\r\n\r\n\ufeffb\r\n", "é\r\rb\r", wide} {
		f, err := Read(t.Context(), "-", strings.NewReader(text), 1<<20)
		if err != nil {
			t.Fatal(err)
		}
		data, err := f.Text()
		if got := maps.Collect(Lines(data)); err != nil || !maps.Equal(got, map[int]string{1: "é", 2: "", 3: "b"}) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func TestLimit(t *testing.T) {
	large, path := strings.Repeat("x", 1<<20+1), filepath.Join(t.TempDir(), "large")
	if err := os.WriteFile(path, []byte(large), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{path, "-"} {
		if _, err := Read(t.Context(), name, strings.NewReader(large), 1<<20); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestEndlessPipe(t *testing.T) {
	r, w := io.Pipe()
	defer w.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, "-", r, 1<<20); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
