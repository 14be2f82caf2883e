//go:build !linux

package load

import "time"

// An alarm sleeps as precisely as the runtime's timers do.
type alarm struct{}

func newAlarm() alarm               { return alarm{} }
func (alarm) sleep(d time.Duration) { time.Sleep(d) }
func (alarm) close()                {}
