package useafterput

import (
	"sync"
	"testing"
)

type session struct{ user string }

var sessions = sync.Pool{New: func() any { return new(session) }}

func endSession(s *session) {
	s.user = ""
	sessions.Put(s)
}

func TestCleaned(t *testing.T) {
	s := sessions.Get().(*session)
	s.user = "a"
	endSession(s)
	if s.user != "" {
		t.Error("the user was kept")
	}
}

func TestWritten(*testing.T) {
	s := sessions.Get().(*session)
	endSession(s)
	s.user = "a" // want use-after-put
}
