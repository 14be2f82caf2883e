package useafterput

import "testing"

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

func TestWithAValueOfItsOwn(*testing.T) {
	s := new(session)
	endSession(s)
	s.user = "a"
}
