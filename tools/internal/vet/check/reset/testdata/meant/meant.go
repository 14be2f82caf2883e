// Package meant has state that is left in a pool on purpose.
package meant

import (
	"bufio"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"hash"
	"net"
	"sync"
)

type signer struct {
	mac   hash.Hash
	key   [32]byte
	ready bool
}

var signers = sync.Pool{New: func() any { return new(signer) }}

func FlagOfACache(key [32]byte, text []byte) []byte {
	s := signers.Get().(*signer)
	defer signers.Put(s)
	if !s.ready || s.key != key {
		s.mac = hmac.New(sha256.New, key[:])
		s.key, s.ready = key, true
	} else {
		s.mac.Reset()
	}
	s.mac.Write(text)
	return s.mac.Sum(nil)
}

type peer struct {
	conn   net.Conn
	reader *bufio.Reader
}

type Client struct{ idle chan *peer }

func (c *Client) acquire(conn net.Conn) *peer {
	select {
	case p := <-c.idle:
		return p
	default:
		return &peer{conn, bufio.NewReader(conn)}
	}
}

func (c *Client) AConnectionKeepsItsReader(conn net.Conn) byte {
	p := c.acquire(conn)
	first, _ := p.reader.ReadByte()
	select {
	case c.idle <- p:
	default:
	}
	return first
}

type Task struct{ ID, Name, Queue string }

var tasks = sync.Pool{New: func() any { return new(Task) }}

func (t *Task) reset(id string) { t.ID, t.Name, t.Queue = id, "", "" }

func ResetGivesANewID(data []byte, nextID string) error {
	t := tasks.Get().(*Task)
	err := json.Unmarshal(data, t)
	t.reset(nextID)
	tasks.Put(t)
	return err
}

type Table struct{ rows []map[string]int }

var tables = sync.Pool{New: func() any { return new(Table) }}

func RowsAreEmptiedAndKept() *Table {
	t := tables.Get().(*Table)
	for i := range t.rows {
		clear(t.rows[i])
	}
	return t
}

func (t *Table) AddRow() { t.rows = append(t.rows, map[string]int{}) }

func (t *Table) Free() {
	t.AddRow()
	if cap(t.rows) < 64 {
		tables.Put(t)
	}
}
