package main

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"sync"
)

// A server answers each line with that line in capitals.
type server struct {
	listener net.Listener

	mu    sync.Mutex // guards conns
	conns []net.Conn
}

func startServer() (*server, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &server{listener: l}
	go s.accept()
	return s, nil
}

func (s *server) accept() {
	for {
		c, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.mu.Lock()
		s.conns = append(s.conns, c)
		s.mu.Unlock()
		go func() {
			for lines := bufio.NewScanner(c); lines.Scan(); {
				fmt.Fprintln(c, strings.ToUpper(lines.Text()))
			}
		}()
	}
}

// dropConnections is what a restart looks like to a client.
func (s *server) dropConnections() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.conns {
		c.Close()
	}
	s.conns = nil
}

func (s *server) stop() {
	s.listener.Close()
	s.dropConnections()
}
