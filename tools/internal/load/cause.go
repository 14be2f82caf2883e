package load

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
)

// The causes that other code looks for.
const (
	causeUnsent  = "timeout before it could be sent"
	causeNoFiles = "the generator has too many open files"
	causeNoPorts = "the generator has no free port"
	causeOther   = "other"
)

// causeOf names what went wrong with a request, or returns "" if nothing did.
// The name leaves out ports and addresses, so that like errors group.
func causeOf(status int, err error) string {
	if err == nil {
		if status < http.StatusBadRequest {
			return ""
		}
		return strings.TrimSpace("HTTP " + strconv.Itoa(status) + " " + http.StatusText(status))
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection refused"
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return "connection reset"
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		return causeNoFiles
	case errors.Is(err, syscall.EADDRNOTAVAIL):
		return causeNoPorts
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "connection closed before the whole answer"
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "name lookup failed"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "certificate not trusted"
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	// What follows a quote or a semicolon varies: the answer's text, a stream's number.
	text := err.Error()
	if strings.HasPrefix(text, "stream error: ") {
		return "HTTP/2 stream reset"
	}
	if i := strings.IndexAny(text, `";`); i > 0 {
		text = text[:i]
	}
	return strings.TrimRight(text, ": ")
}
