package load

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// Windows never returns syscall.ECONNREFUSED and its kin, whose numbers Go invents.
var systemCauses = map[syscall.Errno]string{
	windows.WSAECONNREFUSED:          causeRefused,
	windows.ERROR_CONNECTION_REFUSED: causeRefused,
	windows.WSAECONNRESET:            causeReset,
	windows.WSAECONNABORTED:          causeReset,
	windows.ERROR_NETNAME_DELETED:    causeReset,
	windows.WSAEMFILE:                causeNoFiles,
	windows.WSAEADDRINUSE:            causeNoPorts,
	windows.WSAEADDRNOTAVAIL:         causeNoPorts,
	windows.WSAENOBUFS:               causeNoPorts,
}
