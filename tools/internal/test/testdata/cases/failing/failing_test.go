// These tests fail for reasons that have nothing to do with pools.
package failing

import (
	"testing"
)

var first bool

func TestFirst(t *testing.T) { first = true }

func TestAfterFirst(t *testing.T) {
	t.Run("inner", func(t *testing.T) {
		if first {
			t.Error("the test's own message")
		}
	})
}

var shared int

func TestRace(t *testing.T) {
	done := make(chan bool)
	go func() {
		shared++
		done <- true
	}()
	shared++
	<-done
}
