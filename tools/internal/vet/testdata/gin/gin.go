// Package gin declares the few names of that library which the cases use.
package gin

import (
	"context"
	"io"
	"net/http"
)

type Context struct {
	context.Context
	Request *http.Request
	Writer  io.Writer
}

func (*Context) Copy() *Context              { panic("stand-in") }
func (*Context) Done() <-chan struct{}       { panic("stand-in") }
func (*Context) JSON(int, any)               { panic("stand-in") }
func (*Context) Next()                       { panic("stand-in") }
func (*Context) Query(string) string         { panic("stand-in") }
func (*Context) Set(any, any)                { panic("stand-in") }
func (*Context) ShouldBindJSON(any) error    { panic("stand-in") }
func (*Context) Stream(func(io.Writer) bool) { panic("stand-in") }
