package load

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/repool/repool/tools/internal/service"
)

// A worker sends one request at a time on connections of its own, one for each
// origin. One goroutine uses it at a time.
//
// It does not go through [http.Transport.RoundTrip], which sends a request
// again when a kept connection breaks. That would hide errors, and the target
// would see more requests than were counted.
type worker struct {
	*client
	conns map[*origin]*connection

	current  *request
	follower http.Client // of redirects; its transport is the worker
}

type connection struct {
	*http.ClientConn
	last bool // one of the sides has said that it closes after this answer
}

func newWorker(c *client) *worker {
	w := &worker{client: c, conns: map[*origin]*connection{}}
	w.follower = http.Client{Transport: w, CheckRedirect: w.redirect}
	return w
}

// send makes one request and reads the whole answer.
func (w *worker) send(ctx context.Context, r *request) (status int, err error) {
	ctx, cancel := context.WithTimeout(ctx, w.timeout)
	defer cancel()
	req := r.WithContext(ctx)
	if req.GetBody != nil {
		req.Body, _ = req.GetBody() // it is in memory
	}
	var resp *http.Response
	if w.current = r; w.follow {
		resp, err = w.follower.Do(req)
	} else {
		resp, err = w.roundTrip(req)
	}
	if err == nil {
		status = resp.StatusCode
		// After a switch of protocols the body is the connection, which has no end.
		if status != http.StatusSwitchingProtocols {
			_, err = io.Copy(io.Discard, resp.Body)
		}
		resp.Body.Close()
	}
	if c := w.conns[r.origin]; c != nil && (err != nil || c.last) {
		w.hangUp(r.origin)
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return status, err
}

// roundTrip sends req to the current origin, on a new connection if need be.
func (w *worker) roundTrip(req *http.Request) (*http.Response, error) {
	o := w.current.origin
	c := w.conns[o]
	kept := c != nil && !c.last && c.Reserve() == nil
	if !kept {
		w.hangUp(o)
		conn, err := o.connect(req.Context())
		if err != nil {
			return nil, err
		}
		c = &connection{ClientConn: conn}
		w.conns[o] = c
	}
	resp, err := c.RoundTrip(req)
	if err != nil && kept && isClosed(err) {
		err = errKeptClosed
	}
	c.last = err != nil || req.Close || resp.Close
	return resp, err
}

func (w *worker) hangUp(o *origin) {
	if c := w.conns[o]; c != nil {
		c.Close()
		delete(w.conns, o)
	}
}

const maxRedirects = 10

var errRedirects = errors.New("too many redirects")

// RoundTrip sends a request or one of its redirects.
func (w *worker) RoundTrip(req *http.Request) (*http.Response, error) {
	if w.leaves(req) {
		return w.elsewhere.RoundTrip(req)
	}
	return w.roundTrip(req)
}

// leaves reports whether req has another scheme, host or port than the current request.
func (w *worker) leaves(req *http.Request) bool {
	o := w.current.origin
	return req.URL != w.current.URL && (req.URL.Scheme != o.scheme || service.HostPort(req.URL) != o.address)
}

// redirect keeps credentials where curl does. Package http compares only host
// names, and makes a Referer of the last URL, query and all.
func (w *worker) redirect(req *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return errRedirects
	}
	first, leaves := w.current, w.leaves(req)
	for _, name := range []string{"Authorization", "Proxy-Authorization", "Cookie", "Referer"} {
		if req.Header[name] = first.Header[name]; req.Header[name] == nil || leaves && name != "Referer" {
			delete(req.Header, name)
		}
	}
	if req.Close, req.Host = first.Close, first.Host; leaves {
		req.Host = ""
	}
	return nil
}
