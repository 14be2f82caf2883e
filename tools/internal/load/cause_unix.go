//go:build !windows

package load

import "syscall"

var systemCauses = map[syscall.Errno]string{
	syscall.ECONNREFUSED:  causeRefused,
	syscall.ECONNRESET:    causeReset,
	syscall.ECONNABORTED:  causeReset,
	syscall.EPIPE:         causeReset,
	syscall.EMFILE:        causeNoFiles,
	syscall.ENFILE:        causeNoFiles,
	syscall.EADDRNOTAVAIL: causeNoPorts,
}
