package handlers

import (
	"bytes"
	"log"
	"strings"
	"sync"

	"github.com/gofiber/fiber/v2"
	"github.com/prometheus/client_golang/prometheus"
)

var (
	Config   = fiber.Config{Immutable: false}
	lastUser string
	visits   = make(map[string]int)
)

func InGlobal(c *fiber.Ctx) error {
	lastUser = strings.TrimSpace(c.Params("user")) // want escape
	return nil
}

func AsKey(c *fiber.Ctx) error {
	visits[c.Params("page")]++ // want escape
	return nil
}

func InGoroutine(c *fiber.Ctx) error {
	id := c.Params("id")
	go func() { log.Print(id) }() // want escape
	return c.SendString("started")
}

type Store struct {
	mu       sync.Mutex
	files    map[string][]byte
	sessions sync.Map
	requests *prometheus.CounterVec
	names    chan string
}

func (s *Store) save(name string, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[name] = data
}

func (s *Store) Upload(c *fiber.Ctx) error {
	s.save("upload", c.Body()) // want escape
	return nil
}

func (s *Store) SameCause(c *fiber.Ctx) error {
	s.save("other", c.Body())
	return nil
}

func (s *Store) Login(c *fiber.Ctx) error {
	s.sessions.Store(c.Params("user"), true) // want escape
	return nil
}

func (s *Store) Count(c *fiber.Ctx) error {
	method := c.Method()
	s.requests.WithLabelValues(method).Inc() // want escape
	s.sessions.Store(method, true)
	return c.Next()
}

func (s *Store) Announce(c *fiber.Ctx) error {
	s.names <- c.Params("name") // want escape
	return nil
}

func (s *Store) Cloned(c *fiber.Ctx) error {
	s.save(strings.Clone(c.Params("name")), bytes.Clone(c.Body()))
	s.sessions.Store("user:"+c.Params("user"), c.IP())
	go log.Print(string(c.Body()))
	return nil
}

func (s *Store) WhileItRuns(c *fiber.Ctx) error {
	user := c.Params("user")
	s.sessions.Store(user, true)
	defer s.sessions.Delete(user)
	c.Locals("user", user)
	return c.Next()
}

type filter struct{ tags []string }

func (f *filter) bind(c *fiber.Ctx) error {
	f.tags = append(f.tags, c.Params("tag"))
	return nil
}

func (s *Store) CountByName(c *fiber.Ctx) {
	s.requests.With(map[string]string{"method": c.Method()}).Inc() // want escape
}

func InMap(c *fiber.Ctx) {
	go log.Print(c.Queries()) // want escape
}

func ThroughReq(c *fiber.Ctx) {
	go log.Print(c.Req().Get("Accept")) // want escape
}

func Generic(c *fiber.Ctx) {
	go log.Print(fiber.Query[int](c, "page"))
	go log.Print(fiber.Query[string](c, "name")) // want escape
}
