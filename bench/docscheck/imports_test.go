package docscheck

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// outside are the packages of other projects that the pages use.
var outside = []string{
	"github.com/gorilla/websocket",
	"github.com/klauspost/compress/zstd",
	"github.com/prometheus/client_golang/prometheus",
	"go.opentelemetry.io/otel/metric",
	"golang.org/x/sync/errgroup",
	"google.golang.org/grpc/experimental",
}

// A library has the packages that some code may need.
type library struct {
	types.Importer
	paths map[string]string // by name; of packages that share one, the shortest path
}

var qualifier = regexp.MustCompile(`(\w+)\.[A-Z]`)

// mentions returns the names in code that may be those of packages.
func mentions(code string) (names []string) {
	for _, match := range qualifier.FindAllStringSubmatch(code, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func loadLibrary(t *testing.T, code string) library {
	lib := library{paths: map[string]string{}}
	mentioned := mentions(code)
	needed := []string{"-export"}
	for path, name := range goList(t, "Name", append([]string{"-find", "std", "./...", "./contrib/otel", "./contrib/prometheus"}, outside...)) {
		if strings.Contains(path, "internal") || strings.HasPrefix(path, "vendor/") {
			continue
		}
		if slices.Contains(mentioned, name) || strings.Contains(code, `"`+path+`"`) {
			needed = append(needed, path)
		}
		if other, ok := lib.paths[name]; !ok || len(path) < len(other) || len(path) == len(other) && path < other {
			lib.paths[name] = path
		}
	}
	exports := goList(t, "Export", needed)
	lib.Importer = importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})
	return lib
}

// goList returns a field of each package, by its path.
func goList(t *testing.T, field string, args []string) map[string]string {
	workspace, err := filepath.Abs(filepath.Join(root, "go.work"))
	if err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list", "-f", "{{.ImportPath}} {{." + field + "}}"}, args...)...)
	cmd.Dir, cmd.Stderr = root, &stderr
	cmd.Env = append(cmd.Environ(), "GOWORK="+workspace)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &stderr)
	}
	fields := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		fields[path] = value
	}
	return fields
}
