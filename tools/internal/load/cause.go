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
	causeRefused = "connection refused"
	causeReset   = "connection reset"
	causeClosed  = "connection closed before the whole answer"
	causeKept    = "kept connection closed with no answer: the server's idle timeout, or it dropped the request"
	causeUnsent  = "timeout before it could be sent"
	causeNoFiles = "the generator has too many open files"
	causeNoPorts = "the generator has no free port"
	causeOther   = "other"
)

// errKeptClosed is for a connection that the server closed as a request went out
// on it. Whether the server saw that request cannot be told from this end.
var errKeptClosed = errors.New("kept connection closed")

// isClosed reports whether err says that the server closed the connection.
// Package http does not export its error for an idle one.
func isClosed(err error) bool {
	cause := causeOf(0, err)
	return cause == causeClosed || cause == causeReset || strings.Contains(cause, "closed idle connection")
}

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
	case errors.Is(err, errKeptClosed):
		return causeKept
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return causeClosed
	}
	if number, ok := errors.AsType[syscall.Errno](err); ok && systemCauses[number] != "" {
		return systemCauses[number]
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
