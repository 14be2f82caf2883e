package advise

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/repool/repool/tools/internal/cli/clitest"
)

const mib = 1 << 20

// A builder makes a profile out of stacks written as "inner < outer:12 < outermost".
type builder struct {
	*profile.Profile
	locations map[string]*profile.Location
}

func newProfile(types ...string) builder {
	b := builder{&profile.Profile{}, map[string]*profile.Location{}}
	for _, t := range types {
		name, unit, _ := strings.Cut(t, "/")
		b.SampleType = append(b.SampleType, &profile.ValueType{Type: name, Unit: unit})
	}
	return b
}

func heapProfile() builder {
	b := newProfile("alloc_objects/count", "alloc_space/bytes", "inuse_objects/count", "inuse_space/bytes")
	b.Period = 512 << 10
	return b
}

func cpuProfile() builder {
	b := newProfile("samples/count", "cpu/nanoseconds")
	b.DurationNanos = int64(10 * time.Second)
	return b
}

func (b builder) alloc(stack string, size, bytes, live int64) builder {
	return b.sample(stack, bytes/size, bytes, live/size, live)
}

func (b builder) spend(stack string, ms int64) builder { return b.sample(stack, ms/10, ms*1e6) }

func (b builder) sample(stack string, values ...int64) builder {
	s := &profile.Sample{Value: values}
	for call := range strings.SplitSeq(stack, " < ") {
		if b.locations[call] == nil {
			name, number, _ := strings.Cut(call, ":")
			line, _ := strconv.ParseInt(number, 10, 64) // 0 for a library
			file := "/build/" + packageOf(withoutTypeArguments(name)) + "/code.go"
			if hasAnyPrefix(name, "dep.test/", "google.golang.org/") {
				file = "/go/pkg/mod/dep.test/lib@v1.2.3/code.go"
			}
			id := uint64(len(b.Location) + 1)
			fn := &profile.Function{ID: id, Name: name, Filename: file}
			b.locations[call] = &profile.Location{ID: id, Line: []profile.Line{{Function: fn, Line: line}}}
			b.Function, b.Location = append(b.Function, fn), append(b.Location, b.locations[call])
		}
		s.Location = append(s.Location, b.locations[call])
	}
	b.Sample = append(b.Sample, s)
	return b
}

func (b builder) raw() []byte {
	var buf bytes.Buffer
	if err := b.WriteUncompressed(&buf); err != nil {
		panic(err)
	}
	return buf.Bytes()
}

func (b builder) file(t testing.TB) string { return writeFile(t, gzipped(b.raw())) }

func writeFile(t testing.TB, data []byte) string {
	name := filepath.Join(t.TempDir(), "profile")
	if err := os.WriteFile(name, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return name
}

// advise runs the command, which must end with status, and decodes its JSON.
func advise(t testing.TB, status int, args ...string) *Result {
	t.Helper()
	out := clitest.Run(t.Context(), Command(), append(args, "-format", "json")...)
	r := new(Result)
	if err := json.Unmarshal([]byte(out.Stdout), r); out.Status != status || err != nil || r.Version != 1 || r.Sites == nil {
		t.Fatalf("advise %q: status %d, want %d; JSON error %v\n%s%s", args, out.Status, status, err, out.Stdout, out.Stderr)
	}
	return r
}

func wantRefusal(t *testing.T, message string, args ...string) {
	t.Helper()
	if out := clitest.Run(t.Context(), Command(), args...); out.Status != 2 || out.Stdout != "" || !strings.Contains(out.Stderr, message) {
		t.Errorf("advise %q: got %+v, want status 2 and %q", args, out, message)
	}
}

// wantSites compares a result's sites with "advice function:line share%, ...".
func wantSites(t *testing.T, r *Result, want string) {
	t.Helper()
	var got []string
	for _, s := range r.Sites {
		got = append(got, fmt.Sprintf("%s %s:%d %.0f%%", s.Advice, s.Function, s.Line, 100*s.Share))
	}
	if got := strings.Join(got, ", "); got != want {
		t.Errorf("sites:\n got %s\nwant %s", got, want)
	}
}
