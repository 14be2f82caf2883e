package main

import (
	"io"
	"net/http"
)

// rulePlain evaluates a rule with no pool.
func rulePlain(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRule))
	if err != nil {
		refuse(w, err)
		return
	}
	rule, err := parseRule(body, heapNodes{})
	answerRule(w, rule, err)
}

type heapNodes struct{}

func (heapNodes) number(value int64) expr               { return &number{value} }
func (heapNodes) fact(index int) expr                   { return &fact{index} }
func (heapNodes) binary(op byte, left, right expr) expr { return &binary{op, left, right} }
func (heapNodes) call(function int) *call               { return &call{function: function} }
func (heapNodes) addArg(c *call, arg expr)              { c.args = append(c.args, arg) }
