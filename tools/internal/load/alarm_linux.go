package load

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// An alarm sleeps precisely. On Linux an idle Go program wakes from time.Sleep
// up to a millisecond late, as epoll counts milliseconds, and that would be
// added to every latency. A timer descriptor wakes it on time.
type alarm struct {
	fd   int
	file *os.File // fd in the runtime's poller; nil if the kernel gave none
}

func newAlarm() alarm {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return alarm{}
	}
	return alarm{fd, os.NewFile(uintptr(fd), "timer")}
}

func (a alarm) sleep(d time.Duration) {
	when := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}
	if a.file != nil && unix.TimerfdSettime(a.fd, 0, &when, nil) == nil {
		var expirations [8]byte
		if _, err := a.file.Read(expirations[:]); err == nil {
			return
		}
	}
	time.Sleep(d)
}

func (a alarm) close() {
	if a.file != nil {
		a.file.Close()
	}
}
