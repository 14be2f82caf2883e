package tested

import "testing"

var fits func([]byte) bool

func TestTooLong(t *testing.T) { Send(make([]byte, 100), fits) }

func TestOtherType(t *testing.T) { frames.Put(new(int)) }
