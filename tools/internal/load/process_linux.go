package load

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// findProcess returns the clock of the one process here that listens on the port,
// or nil. That may be a forwarder such as docker-proxy, so its command line must
// be the one that the target gives.
func findProcess(port uint16, commandLine func() (string, error)) cpuClock {
	sockets := listeners(port)
	if len(sockets) == 0 {
		return nil
	}
	want, err := commandLine()
	if err != nil {
		return nil
	}
	var found []int
	dirs, _ := filepath.Glob("/proc/[0-9]*") // the pattern is sound
	for _, dir := range dirs {
		got, _ := os.ReadFile(dir + "/cmdline") // the process may be gone, or another user's
		if strings.TrimSuffix(string(got), "\x00") != want {
			continue
		}
		files, _ := filepath.Glob(dir + "/fd/*")
		if slices.ContainsFunc(files, func(file string) bool {
			link, _ := os.Readlink(file)
			return slices.Contains(sockets, link)
		}) {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			found = append(found, pid)
		}
	}
	if len(found) != 1 || found[0] == os.Getpid() {
		return nil
	}
	return func() (time.Duration, error) {
		var now unix.Timespec
		err := unix.ClockGettime(int32(^found[0]<<3|2), &now) // as clock_getcpuclockid(3) makes it
		return time.Duration(now.Nano()), err
	}
}

// listeners returns the names that /proc gives the sockets that listen on a port.
func listeners(port uint16) (sockets []string) {
	const local, state, inode, listening = 1, 3, 9, "0A" // see proc_net(5)
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(name) // there may be no IPv6
		for line := range strings.Lines(string(table)) {
			if f := strings.Fields(line); len(f) > inode && f[state] == listening && strings.HasSuffix(f[local], fmt.Sprintf(":%04X", port)) {
				sockets = append(sockets, "socket:["+f[inode]+"]")
			}
		}
	}
	return sockets
}
