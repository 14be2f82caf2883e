package poolstats_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repool/repool/poolstats"
)

// warningsOf returns the kinds of the named pools' warnings, and their messages.
func warningsOf(t *testing.T, h http.Handler, name string) (kinds, messages string) {
	t.Helper()
	reply := httptest.NewRecorder()
	h.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/?format=json", nil))
	type pool struct {
		Name     string
		Warnings []struct{ Kind, Message string }
	}
	for _, p := range decode[struct{ Pools []pool }](t, reply.Body.String()).Pools {
		for _, w := range p.Warnings {
			if p.Name == name {
				kinds, messages = strings.TrimSpace(kinds+" "+w.Kind), messages+w.Message
			}
		}
	}
	return kinds, messages
}

// A service has a pool of each kind, which have long been sound.
type service struct {
	name string

	mu     sync.Mutex
	sound  uint64 // uses that went well
	faulty uint64
}

func newService(t *testing.T) *service {
	s := &service{name: newName(), sound: 1e9}
	counts := func() (sound, faulty uint64) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.sound, s.faulty
	}
	t.Cleanup(poolstats.RegisterMemory(s.name, func() poolstats.MemoryStats {
		sound, faulty := counts()
		return poolstats.MemoryStats{Gets: sound + faulty, Hits: sound, Puts: sound}
	}))
	t.Cleanup(poolstats.RegisterWorkers(s.name, func() poolstats.WorkerStats {
		sound, faulty := counts()
		return poolstats.WorkerStats{Completed: sound, Rejected: faulty}
	}))
	t.Cleanup(poolstats.RegisterResource(s.name, func() poolstats.ResourceStats {
		sound, faulty := counts()
		return poolstats.ResourceStats{Open: 1, Acquires: sound, Timeouts: faulty}
	}))
	return s
}

// run adds so many uses in each second.
func (s *service) run(seconds int, sound, faulty uint64) {
	for range seconds {
		s.mu.Lock()
		s.sound, s.faulty = s.sound+sound, s.faulty+faulty
		s.mu.Unlock()
		time.Sleep(time.Second)
		synctest.Wait()
	}
}

func TestWarningsAreAboutTheLastMinute(t *testing.T) {
	const faults = "missing-puts rejected timeouts"
	synctest.Test(t, func(t *testing.T) {
		s, h := newService(t), poolstats.Handler()
		s.run(600, 1000, 0) // and nobody looks
		s.run(70, 500, 500)
		if kinds, messages := warningsOf(t, h, s.name); kinds != faults || !strings.Contains(messages, "In the last minute: Gets far outrun Puts: 30000 of 60000") {
			t.Errorf("a new fault: [%s] %s", kinds, messages)
		}
		s.run(10, 0, 1e9)
		s.run(50, 1000, 0)
		if kinds, _ := warningsOf(t, h, s.name); kinds != "no-hits "+faults {
			t.Errorf("50 seconds after a fault: [%s]", kinds)
		}
		s.run(15, 1000, 0)
		if kinds, _ := warningsOf(t, h, s.name); kinds != "" {
			t.Errorf("65 seconds after a fault: [%s]", kinds)
		}
	})
}

func TestNewHandlerInAnOldProcess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newService(t)
		if kinds, _ := warningsOf(t, poolstats.Handler(), s.name); kinds != "" {
			t.Errorf("at first: [%s]", kinds)
		}
		s.run(2, 1000, 1000)
		if kinds, _ := warningsOf(t, poolstats.Handler(), s.name); !strings.Contains(kinds, "missing-puts") {
			t.Errorf("two seconds into a fault: [%s]", kinds)
		}
	})
}

func TestSamplingSurvivesAPanicAndEndsWithItsHandler(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reads atomic.Int32
		defer poolstats.RegisterMemory(newName(), func() poolstats.MemoryStats {
			if reads.Add(1) == 1 {
				panic("in read")
			}
			return poolstats.MemoryStats{}
		})()
		h := poolstats.Handler()
		time.Sleep(time.Minute + time.Second)
		runtime.KeepAlive(h)
		runtime.GC()
		time.Sleep(time.Hour)
		if n := reads.Load(); n != 12 {
			t.Errorf("%d samples, want the 12 of one minute", n)
		}
	})
}

func TestErrorsAreShownWithoutPasswords(t *testing.T) {
	defer poolstats.RegisterResource(newName(), func() poolstats.ResourceStats {
		return poolstats.ResourceStats{OpenErrors: 1, LastOpenError: errors.New("dial redis://app:hunter2@cache")}
	})()
	for _, target := range []string{"/", "/?format=json"} {
		if text := serve(http.MethodGet, target).Body.String(); strings.Contains(text, "hunter2") || strings.Count(text, "app:xxxxx@cache") != 2 {
			t.Errorf("%s does not mask the password in the error and in the warning", target)
		}
	}
}
