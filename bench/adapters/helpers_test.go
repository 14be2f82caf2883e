package adapters

import (
	"bytes"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/repool/repool/poolstats"
)

// sizes lie on both sides of the libraries' thresholds.
var sizes = []int{0, 1, 300, 1024, 1025, 4096, 16 << 10, 32<<10 + 1, 100_000, 1<<20 + 1}

// payload returns size bytes that no other user or round has.
func payload(user, round, size int) []byte {
	b := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(user), byte(round)}).Read(b)
	return b
}

// users runs several at once, each with a payload of every size, twice.
// A session sends a payload and returns its echo.
func users(t *testing.T, connect func() (session func([]byte) ([]byte, error))) {
	var wg sync.WaitGroup
	for user := range 4 {
		session := connect()
		wg.Go(func() {
			for round := range 2 * len(sizes) {
				size := sizes[(user+round)%len(sizes)]
				got, err := session(payload(user, round, size))
				if err != nil || !bytes.Equal(got, payload(user, round, size)) {
					t.Errorf("user %d, round %d: %d bytes came back as %d others, error %v", user, round, size, len(got), err)
					return
				}
			}
		})
	}
	wg.Wait()
}

// wantReuse fails the test unless the named pool has hits by its end.
func wantReuse(t *testing.T, name string) {
	hits := func() uint64 {
		for _, p := range poolstats.Read().Memory {
			if p.Name == name {
				return p.Stats.Hits
			}
		}
		return 0
	}
	before := hits()
	t.Cleanup(func() {
		if hits() == before {
			t.Errorf("pool %s reused nothing", name)
		}
	})
}
