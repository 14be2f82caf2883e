package main

import (
	"net/http"

	"github.com/repool/repool"
	"github.com/repool/repool/arena"
)

var (
	ruleTexts = repool.BufferPool{Name: "rule texts"}
	ruleTrees = arena.Pool{Name: "rule trees"}
)

// ruleWithRepool evaluates a rule in an arena.
func ruleWithRepool(w http.ResponseWriter, r *http.Request) {
	body := ruleTexts.Get()
	defer ruleTexts.Put(body)
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxRule)); err != nil {
		refuse(w, err)
		return
	}
	a := ruleTrees.Get()
	defer ruleTrees.Put(a) // the whole tree ends here
	rule, err := parseRule(body.Bytes(), arenaNodes{a})
	answerRule(w, rule, err)
}

type arenaNodes struct{ a *arena.Arena }

func (n arenaNodes) number(value int64) expr { return arena.Of(n.a, number{value}) }
func (n arenaNodes) fact(index int) expr     { return arena.Of(n.a, fact{index}) }
func (n arenaNodes) binary(op byte, left, right expr) expr {
	return arena.Of(n.a, binary{op, left, right})
}
func (n arenaNodes) call(function int) *call  { return arena.Of(n.a, call{function: function}) }
func (n arenaNodes) addArg(c *call, arg expr) { c.args = arena.Append(n.a, c.args, arg) }
