package pooltest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/repool/repool/pooltest"
	"github.com/repool/repool/resource"
)

// exampleT stands in for a test's *testing.T, and prints the first line of each failure.
type exampleT struct {
	testing.TB
	cleanup func()
}

func (*exampleT) Helper()            {}
func (*exampleT) Log(...any)         {}
func (t *exampleT) Cleanup(f func()) { t.cleanup = f }
func (*exampleT) Errorf(format string, args ...any) {
	line, _, _ := strings.Cut(fmt.Sprintf(format, args...), "\n")
	fmt.Println(line)
}

func ExampleVerify() {
	pool, _ := resource.New(resource.Config[string]{
		Name: "sessions",
		Max:  1,
		Open: func(context.Context) (string, error) { return "session", nil },
	})
	defer pool.Close()

	t := new(exampleT)
	pooltest.Verify(t)
	lease, _ := pool.Acquire(context.Background())
	t.cleanup() // the test ends here, too early
	lease.Release()
	// Output: pooltest: a lease of pool "sessions" was not given back; taken at:
}

func ExampleCheckReset() {
	type request struct {
		path  string
		body  []byte
		Admin bool
	}
	pooltest.CheckReset(new(exampleT), func(r *request) {
		r.path, r.body = "", r.body[:0]
	})
	// Output: pooltest: after Reset, pooltest_test.request.Admin kept its data
}
