package handlers

import (
	"context"
	"io"
	"log"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/labstack/echo/v4"
)

type Mailer interface {
	Mail(ctx context.Context, to string)
}

type Logger interface{ Log(string) }

type API struct {
	mailer Mailer
	logger Logger
	jobs   chan job
	tasks  sync.WaitGroup
}

type job struct{ ctx context.Context }

func Captured(c *gin.Context) {
	go func() { log.Print(c.Query("id")) }() // want escape
	c.JSON(202, nil)
}

func CapturedInterface(c echo.Context) error {
	go func() { log.Print(c.Param("id")) }() // want escape
	return c.NoContent(202)
}

func ReadLate(c *gin.Context) {
	go func() { log.Print(c.Request.URL) }() // want escape
}

func (a *API) AsContext(c *gin.Context) {
	go a.mailer.Mail(c, "admin") // want escape
	a.logger.Log("mailed")
}

func (a *API) Derived(c *gin.Context) {
	ctx := context.WithoutCancel(c)
	go a.mailer.Mail(ctx, "admin") // want escape
}

func (a *API) InBackground(c *gin.Context) {
	a.tasks.Go(func() { a.mailer.Mail(c, "admin") }) // want escape
}

func (a *API) mailLater(ctx context.Context) { go a.mailer.Mail(ctx, "admin") }

func (a *API) ByCallee(c *gin.Context) {
	a.mailLater(c) // want escape
}

func (a *API) audit(c *gin.Context) {
	go a.mailer.Mail(c, "auditor") // want escape
}

func (a *API) ShownOnlyInCallee(c *gin.Context) { a.audit(c) }

func (a *API) Queued(c *gin.Context) {
	a.jobs <- job{c} // want escape
}

func Timeout(limit time.Duration) func(*gin.Context) {
	return func(c *gin.Context) {
		done := make(chan struct{})
		go func() { // want escape
			c.Next()
			close(done)
		}()
		select {
		case <-done:
		case <-time.After(limit):
		}
	}
}

func (a *API) Copied(c *gin.Context) { go a.mailer.Mail(c.Copy(), "admin") }

func (a *API) ReadFirst(c *gin.Context) {
	request := c.Request
	go a.mailer.Mail(c.Request.Context(), c.Query("to"))
	go func() { log.Print(request.URL) }()
}

func ignore(context.Context) {}

func Unused(c *gin.Context) { go ignore(c) }

func (a *API) Waited(c *gin.Context) {
	var wg sync.WaitGroup
	wg.Go(func() { a.mailer.Mail(c, "admin") })
	wg.Wait()
}

func (a *API) start(c *gin.Context) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		a.mailer.Mail(c, "admin")
	}()
	return done
}

func (a *API) startIn(wg *sync.WaitGroup, c *gin.Context) {
	wg.Go(func() { a.mailer.Mail(c, "admin") })
}

func (a *API) CallerWaits(c *gin.Context) {
	<-a.start(c)
	var wg sync.WaitGroup
	a.startIn(&wg, c)
	wg.Wait()
}

func (a *API) CallerForgets(c *gin.Context) {
	a.start(c) // want escape
}

func Streamed(c *gin.Context, step func(io.Writer) bool) {
	go func() { log.Print(c.Query("id")) }()
	c.Stream(step)
}

type call struct {
	c  *gin.Context
	id string
}

func (r *call) record() { log.Print(r.id) }

func BesideWhatIsUsed(c *gin.Context) {
	r := &call{c, c.Query("id")}
	go r.record()
}

func (a *API) BesideWhatATaskUses(c *gin.Context) {
	r := &call{c, c.Query("id")}
	a.tasks.Go(func() { r.record() })
}

func WatchedByTask(c *gin.Context) {
	context.AfterFunc(c, func() { log.Print("gone") }) // want escape
}

func ResponseReadLate(c echo.Context) {
	response := c.Response()
	go log.Print(response.Status)
	go func() { log.Print(response.Status) }() // want escape
}
