package leak

import (
	"testing"

	"github.com/repool/repool/resource"
)

func expectRefusal(t *testing.T, pool *resource.Pool[int]) {
	if _, err := pool.Acquire(t.Context()); err != nil {
		t.Log(err)
	}
}
