package main

import (
	"bytes"
	"net/http"
	"sync"
)

var (
	syncRuleTexts = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	syncNumbers   = sync.Pool{New: func() any { return new(number) }}
	syncFacts     = sync.Pool{New: func() any { return new(fact) }}
	syncBinaries  = sync.Pool{New: func() any { return new(binary) }}
	syncCalls     = sync.Pool{New: func() any { return new(call) }}
)

// ruleWithSyncPool evaluates a rule with a sync.Pool for the body and for each kind of
// node. A call keeps the storage of its arguments.
func ruleWithSyncPool(w http.ResponseWriter, r *http.Request) {
	body := syncRuleTexts.Get().(*bytes.Buffer)
	body.Reset()
	defer syncRuleTexts.Put(body) //repool:ignore maxRule bounds it
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxRule)); err != nil {
		refuse(w, err)
		return
	}
	rule, err := parseRule(body.Bytes(), pooledNodes{})
	defer putTree(rule)
	answerRule(w, rule, err)
}

type pooledNodes struct{}

func (pooledNodes) number(value int64) expr {
	n := syncNumbers.Get().(*number)
	n.value = value
	return n
}

func (pooledNodes) fact(index int) expr {
	f := syncFacts.Get().(*fact)
	f.index = index
	return f
}

func (pooledNodes) binary(op byte, left, right expr) expr {
	b := syncBinaries.Get().(*binary)
	*b = binary{op, left, right}
	return b
}

func (pooledNodes) call(function int) *call {
	c := syncCalls.Get().(*call)
	c.function = function
	return c
}

func (pooledNodes) addArg(c *call, arg expr) { c.args = append(c.args, arg) }

func putTree(e expr) {
	switch n := e.(type) {
	case *number:
		syncNumbers.Put(n)
	case *fact:
		syncFacts.Put(n)
	case *binary:
		putTree(n.left)
		putTree(n.right)
		*n = binary{}
		syncBinaries.Put(n)
	case *call:
		for _, arg := range n.args {
			putTree(arg)
		}
		clear(n.args)
		n.args = n.args[:0]
		syncCalls.Put(n) //repool:ignore maxRule bounds it
	}
}
