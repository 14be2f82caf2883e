package vet

import (
	"os"
	"path/filepath"
	"testing"
)

func TestToolRefusesANewerGo(t *testing.T) {
	name := filepath.Join(t.TempDir(), "vet.cfg")
	for release, refused := range map[string]bool{"": false, "go1.21.3": false, "go1.999": true} {
		if err := os.WriteFile(name, []byte(`{"GoVersion": "`+release+`"}`), 0o666); err != nil {
			t.Fatal(err)
		}
		if err := checkRelease(name); (err != nil) != refused {
			t.Errorf("%q: got %v", release, err)
		}
	}
}
