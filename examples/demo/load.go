package main

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// A conn is an HTTP/1.1 connection for one goroutine. It costs far less CPU than
// an http.Client, which leaves more of the machine to the server.
type conn struct {
	net.Conn
	replies *bufio.Reader
}

func dial(addr string) (*conn, error) {
	c, err := net.Dial("tcp", addr)
	if err != nil {
		return nil, err
	}
	return &conn{c, bufio.NewReader(c)}, nil
}

// posts returns an HTTP request for each body.
func posts(path string, bodies [][]byte) (requests [][]byte) {
	for _, body := range bodies {
		requests = append(requests, fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: demo\r\nContent-Length: %d\r\n\r\n%s", path, len(body), body))
	}
	return requests
}

// write sends data, and gives the exchange a deadline.
func (c *conn) write(data []byte) error {
	if err := c.SetDeadline(time.Now().Add(2 * time.Minute)); err != nil {
		return err
	}
	_, err := c.Write(data)
	return err
}

// send sends a request and gives the body of the reply to read, unless it is nil.
func (c *conn) send(request []byte, read func(io.Reader) error) error {
	if err := c.write(request); err != nil {
		return err
	}
	reply, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %s", reply.Status)
	}
	switch {
	case read == nil:
	case reply.Header.Get("Content-Encoding") == "gzip":
		var zr *gzip.Reader
		if zr, err = gzip.NewReader(reply.Body); err == nil {
			err = read(zr)
		}
	default:
		err = read(reply.Body)
	}
	_, drainErr := io.Copy(io.Discard, reply.Body)
	return cmp.Or(err, drainErr)
}

// load has each connection send requests for d, at least one, with a pause after
// each. It returns how long each request took.
func load(conns []*conn, requests [][]byte, d, pause time.Duration) ([]time.Duration, error) {
	latencies := make([][]time.Duration, len(conns))
	end := time.Now().Add(d)
	err := inParallel(conns, func(i int, c *conn) error {
		for next := i * len(requests) / len(conns); ; next++ {
			start := time.Now()
			if err := c.send(requests[next%len(requests)], nil); err != nil {
				return err
			}
			latencies[i] = append(latencies[i], time.Since(start))
			if start.After(end) {
				return nil
			}
			time.Sleep(pause)
		}
	})
	return slices.Concat(latencies...), err
}

// spike sends one request on each connection. Loopback would deliver them one
// after another, so their last bytes are delayed to make them overlap, as large
// uploads do on a network.
func spike(conns []*conn, requests [][]byte, delay time.Duration) error {
	err := inParallel(conns, func(i int, c *conn) error {
		request := requests[i%len(requests)]
		return c.write(request[:len(request)-1])
	})
	if err != nil {
		return err
	}
	time.Sleep(delay)
	return inParallel(conns, func(i int, c *conn) error {
		request := requests[i%len(requests)]
		return c.send(request[len(request)-1:], nil)
	})
}

// inParallel calls f for every element at once, and returns the first error.
func inParallel[T any](all []T, f func(int, T) error) error {
	errs := make([]error, len(all))
	var wg sync.WaitGroup
	for i, one := range all {
		wg.Go(func() { errs[i] = f(i, one) })
	}
	wg.Wait()
	return cmp.Or(errs...)
}
