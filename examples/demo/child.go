package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// A child is one variant, served by a process of its own.
type child struct {
	variant
	cmd   *exec.Cmd
	conns []*conn
}

// startChild starts a server on loopback and opens connections to it. The server
// is killed when ctx ends, which also ends any request that is waiting for it.
func startChild(ctx context.Context, v variant, conns int) (_ *child, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &child{variant: v, cmd: exec.CommandContext(ctx, self, "-serve", "127.0.0.1:0", "-variant", v.name)}
	c.cmd.Env = append(os.Environ(), childVariable+"=1")
	c.cmd.Stderr = os.Stderr
	if _, err := c.cmd.StdinPipe(); err != nil { // never written; the child exits when it closes
		return nil, err
	}
	stdout, err := c.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := c.cmd.Start(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.stop()
			err = fmt.Errorf("starting the %s variant: %w", v.name, err)
		}
	}()

	greeting, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		return nil, err
	}
	_, addr, _ := strings.Cut(strings.TrimSpace(greeting), "http://")
	for range conns {
		conn, err := dial(addr)
		if err != nil {
			return nil, err
		}
		c.conns = append(c.conns, conn)
	}
	return c, nil
}

func (c *child) stop() {
	for _, conn := range c.conns {
		conn.Close()
	}
	_ = c.cmd.Process.Kill() // fails if it has ended already
	_ = c.cmd.Wait()
}

// usage asks the server for its usage; query is "" or "?gc".
func (c *child) usage(query string) (u usage, err error) {
	err = c.conns[0].send([]byte("GET /debug/usage"+query+" HTTP/1.1\r\nHost: demo\r\n\r\n"), func(body io.Reader) error {
		return json.NewDecoder(body).Decode(&u)
	})
	return u, err
}
