package main

import (
	"fmt"
	"net/http"
	"slices"
)

// The second workload: each request is a pricing rule, such as
//
//	total > 5000 && oneof(country, 3, 7) || max(items, gifts * 2) > 10
//
// which is parsed into a tree and evaluated. Values are integers, and 0 is false. The
// variants share this file, and differ in where the nodes come from.

const (
	maxRule    = 1 << 20
	maxNesting = 100
)

// The facts of the order that rules are evaluated on.
var (
	factNames  = []string{"total", "items", "gifts", "country", "weekday", "visits"}
	factValues = []int64{12_450, 9, 2, 7, 3, 41}
)

var functionNames = []string{"min", "max", "oneof"}

type expr interface{ eval() int64 }

type (
	number struct{ value int64 }
	fact   struct{ index int }
	binary struct {
		op          byte // the first character of its operator
		left, right expr
	}
	call struct {
		function int
		args     []expr
	}
)

// A nodeMaker is where a parser gets its nodes.
type nodeMaker interface {
	number(value int64) expr
	fact(index int) expr
	binary(op byte, left, right expr) expr
	call(function int) *call
	addArg(c *call, arg expr)
}

func (n *number) eval() int64 { return n.value }
func (f *fact) eval() int64   { return factValues[f.index] }

func (b *binary) eval() int64 {
	switch x, y := b.left.eval(), b.right.eval(); b.op {
	case '+':
		return x + y
	case '-':
		return x - y
	case '*':
		return x * y
	case '<':
		return truth(x < y)
	case '>':
		return truth(x > y)
	case '&':
		return truth(x != 0 && y != 0)
	default:
		return truth(x != 0 || y != 0)
	}
}

func (c *call) eval() int64 {
	first := c.args[0].eval()
	least, most, found := first, first, false
	for _, arg := range c.args[1:] {
		v := arg.eval()
		least, most, found = min(least, v), max(most, v), found || v == first
	}
	return [...]int64{least, most, truth(found)}[c.function]
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// precedence is that of the operator that begins with each character, or 0.
var precedence = [256]int{'|': 1, '&': 2, '<': 3, '>': 3, '+': 4, '-': 4, '*': 5}

// A ruleParser reads one rule. After an error it finds only the end of the text.
type ruleParser struct {
	text        []byte
	at, nesting int
	nodes       nodeMaker
	err         error
}

// parseRule returns a whole tree, also with an error.
func parseRule(text []byte, nodes nodeMaker) (expr, error) {
	p := ruleParser{text: text, nodes: nodes}
	rule := p.expression(0)
	if p.peek(); p.at < len(text) {
		p.fail("an operator")
	}
	return rule, p.err
}

// peek returns the next character that is no space, or 0 at the end.
func (p *ruleParser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c > ' ' {
			return c
		}
	}
	return 0
}

func (p *ruleParser) fail(want string) {
	if p.err == nil {
		p.err = fmt.Errorf("byte %d of the rule: want %s", p.at, want)
	}
	p.at = len(p.text)
}

func (p *ruleParser) expect(c byte) {
	if p.peek() == c {
		p.at++
	} else {
		p.fail(string(c))
	}
}

// expression reads operands for as long as the operators between them bind more
// tightly than outer.
func (p *ruleParser) expression(outer int) expr {
	if p.nesting++; p.nesting > maxNesting {
		p.fail("less nesting")
	}
	left := p.operand()
	for op := p.peek(); precedence[op] > outer; op = p.peek() {
		if p.at++; op == '&' || op == '|' {
			p.expect(op)
		}
		left = p.nodes.binary(op, left, p.expression(precedence[op]))
	}
	p.nesting--
	return left
}

func (p *ruleParser) operand() expr {
	if p.peek() == '(' {
		p.at++
		inner := p.expression(0)
		p.expect(')')
		return inner
	}
	if digits := p.run('0', '9'); len(digits) > 0 {
		if len(digits) > 18 {
			p.fail("a shorter number")
		}
		var value int64
		for _, c := range digits {
			value = 10*value + int64(c-'0')
		}
		return p.nodes.number(value)
	}
	name := p.run('a', 'z')
	if i := slices.Index(factNames, string(name)); i >= 0 {
		return p.nodes.fact(i)
	}
	i := slices.Index(functionNames, string(name))
	if i < 0 {
		p.fail("a number, a fact or a function")
		return p.nodes.number(0)
	}
	c := p.nodes.call(i)
	for p.expect('('); ; p.at++ {
		if p.nodes.addArg(c, p.expression(0)); p.peek() != ',' {
			p.expect(')')
			return c
		}
	}
}

// run reads the characters from first to last that come next.
func (p *ruleParser) run(first, last byte) []byte {
	start := p.at
	for p.at < len(p.text) && first <= p.text[p.at] && p.text[p.at] <= last {
		p.at++
	}
	return p.text[start:p.at]
}

// answerRule writes the value of a rule, or why it could not be parsed.
func answerRule(w http.ResponseWriter, rule expr, err error) {
	if err != nil {
		refuse(w, err)
		return
	}
	fmt.Fprintln(w, rule.eval())
}
