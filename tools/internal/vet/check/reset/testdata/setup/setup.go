// Package setup has values whose fields are set after the Get.
package setup

import (
	"io"
	"sync"
)

type Issue struct {
	code    int
	message string
}

var issues = sync.Pool{New: func() any { return new(Issue) }}

func (i *Issue) SetMessage(text string) { i.message = text }
func (i *Issue) Message() string        { return i.message }
func (i *Issue) Free()                  { issues.Put(i) }

func Thorough(code int) *Issue {
	i := issues.Get().(*Issue)
	i.code, i.message = code, ""
	return i
}

func UnlikeTheOtherGet(code int) *Issue {
	i := issues.Get().(*Issue) // want missing-reset
	i.code = code
	return i
}

type Printer struct {
	out   io.Writer
	arg   any
	depth int
}

var printers = sync.Pool{New: func() any { return new(Printer) }}

func (p *Printer) connect(out io.Writer) { p.out = out }

func (p *Printer) Print(text string) { io.WriteString(p.out, text) }

func (p *Printer) Free() {
	p.arg, p.depth = nil, 0
	printers.Put(p)
}

func ShownWhileItIsSetUp(register func(*Printer), out io.Writer) *Printer {
	p := printers.Get().(*Printer)
	register(p)
	p.connect(out)
	return p
}

type Context struct{ route string }

var contexts = sync.Pool{New: func() any { return new(Context) }}

func (c *Context) Reset()                { c.route = "" }
func (c *Context) SetRoute(route string) { c.route = route }
func (c *Context) Route() string         { return c.route }

func CallersResetIt() *Context { return contexts.Get().(*Context) }

func Serve(handle func(*Context)) {
	c := contexts.Get().(*Context)
	c.Reset()
	handle(c)
	contexts.Put(c)
}
