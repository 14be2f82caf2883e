// Package echo declares the few names of that library which the cases use.
package echo

type Context interface {
	Param(string) string
	NoContent(int) error
	Response() *Response
}

type Response struct{ Status int }
