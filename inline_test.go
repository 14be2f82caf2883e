package repool_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/repool/repool/internal/engine"
)

// TestFastPathsAreInlined compiles a user's program, and fails if a Get or Put has
// begun to call one of the small steps that it is made of. No other test would
// notice, and the call costs a tenth of the speed.
func TestFastPathsAreInlined(t *testing.T) {
	if !engine.Inline || runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" || testing.CoverMode() != "" {
		t.Skip("this build's fast paths are not tuned")
	}
	program := filepath.Join(t.TempDir(), "user")
	if out, err := exec.Command("go", "build", "-o", program, "./testdata/user").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	const fastPaths = `repool\.\(\*(BufferPool|\w+\[go\.shape.*\])\)\.([gG]et|Put)$`
	code, err := exec.Command("go", "tool", "objdump", "-s", fastPaths, program).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, code)
	}
	if n := len(regexp.MustCompile(`(?m)^TEXT `).FindAll(code, -1)); n != 8 {
		t.Fatalf("found %d functions, want the Get and Put of four pools", n)
	}
	allowed := regexp.MustCompile(`^runtime\.|\.(getSlow|putSlow|putGeneral|keepClean|keep|zeroUnpinned|zero)$|^\S+/engine\.\(\*Store\[.*\)\.(Put|Mirror)$`)
	for _, call := range regexp.MustCompile(`CALL (.+)\(SB\)`).FindAllSubmatch(code, -1) {
		if !allowed.Match(call[1]) {
			t.Errorf("%s is not inlined", call[1])
		}
	}
}
