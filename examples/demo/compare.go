package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"time"
)

// A plan says how hard and how long to load the variants.
type plan struct {
	orders     int // different small ones, and as many rules
	conns      int // in the rounds
	rounds     int
	turn       time.Duration // of one variant in a round
	spikeConns int           // each sends one large order
	spikeItems int
	upload     time.Duration // how long each takes to arrive
	calm       time.Duration // of small requests after the spike
}

var fullPlan = plan{
	orders: 256, conns: 16, rounds: 72, turn: 50 * time.Millisecond,
	spikeConns: 24, spikeItems: 220_000, upload: 300 * time.Millisecond,
	calm: 10 * time.Second, // twice the default IdleTimeout
}

// After the spike, each of this many connections pauses this long between requests.
const (
	calmConns = 4
	calmPause = 4 * time.Millisecond
)

// A result is what was measured of one variant.
type result struct {
	title         string
	rates         []float64 // requests a second, in each round
	latencies     []time.Duration
	before, after usage // the rounds
	held          uint64
}

// compare runs every variant through the plan and prints the table.
func compare(ctx context.Context, p plan, stdout, progress io.Writer) error {
	var children []*child
	for _, v := range variants {
		c, err := startChild(ctx, v, max(p.conns, p.spikeConns, calmConns))
		if err != nil {
			return err
		}
		defer c.stop()
		children = append(children, c)
	}
	small, large := newOrders(p.orders, 10, 80), newOrders(2, p.spikeItems*3/4, p.spikeItems)

	fmt.Fprintln(progress, "Checking that the variants give the same answers")
	answers, err := sameAnswers(children, posts("/", small))
	if err != nil {
		return err
	}

	rules := newRules(p.orders, 20, 400)
	if _, err := sameAnswers(children, posts("/rules", rules)); err != nil {
		return err
	}

	fmt.Fprint(progress, "Sending them rules, in alternating rounds ")
	ruleResults, err := runRounds(p, children, posts("/rules", rules), progress)
	if err != nil {
		return err
	}

	fmt.Fprint(progress, "\nSending them orders ")
	results, err := runRounds(p, children, posts("/", small), progress)
	if err != nil {
		return err
	}

	fmt.Fprint(progress, "\nSending a spike of large requests ")
	for _, c := range children {
		if err := spike(c.conns[:p.spikeConns], posts("/", large), p.upload); err != nil {
			return err
		}
		fmt.Fprint(progress, ".")
	}

	fmt.Fprint(progress, "\nSending small requests again ")
	if err := runCalm(p, children, posts("/", small), results, progress); err != nil {
		return err
	}
	fmt.Fprint(progress, "\n\n")
	if _, err := sameAnswers(children, posts("/", append(large[:1:1], small...))); err != nil { // from well-used pools
		return err
	}

	printMethod(stdout, p)
	printRules(stdout, rules, ruleResults)
	printOrders(stdout, p, small, answers, large, results)
	return nil
}

// sameAnswers returns the answer to each request, or an error if they differ.
func sameAnswers(children []*child, requests [][]byte) ([][]byte, error) {
	answers := make([][]byte, len(requests))
	for i, request := range requests {
		for _, c := range children {
			var answer []byte
			err := c.conns[0].send(request, func(body io.Reader) (err error) {
				answer, err = io.ReadAll(body)
				return err
			})
			if err != nil {
				return nil, fmt.Errorf("the %s variant: %w", c.name, err)
			}
			if answers[i] != nil && !bytes.Equal(answer, answers[i]) {
				return nil, fmt.Errorf("the %s variant answered\n%s\nbut the %s variant\n%s", c.name, answer, children[0].name, answers[i])
			}
			answers[i] = answer
		}
	}
	return answers, nil
}

// runRounds gives each variant a turn in each round, in rotating order, so that
// the machine's noise falls on all of them alike.
func runRounds(p plan, children []*child, requests [][]byte, progress io.Writer) (results []result, err error) {
	results = make([]result, len(children))
	for i, c := range children {
		results[i].title = c.title
		if _, err = load(c.conns[:p.conns], requests, 2*p.turn, 0); err != nil { // to warm up
			return nil, err
		}
		if results[i].before, err = c.usage(""); err != nil {
			return nil, err
		}
	}
	for round := range p.rounds {
		for k := range children {
			if round/len(children)%2 == 1 {
				k = len(children) - 1 - k // so that none always follows the same one
			}
			i, start := (round+k)%len(children), time.Now()
			latencies, err := load(children[i].conns[:p.conns], requests, p.turn, 0)
			if err != nil {
				return nil, err
			}
			r := &results[i]
			r.rates = append(r.rates, float64(len(latencies))/time.Since(start).Seconds())
			r.latencies = append(r.latencies, latencies...)
		}
		if round%6 == 0 {
			fmt.Fprint(progress, ".")
		}
	}
	for i, c := range children {
		if results[i].after, err = c.usage(""); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// runCalm sends all the variants light traffic, then measures what each holds.
func runCalm(p plan, children []*child, requests [][]byte, results []result, progress io.Writer) error {
	const steps = 10
	return inParallel(children, func(i int, c *child) error {
		for range steps {
			if _, err := load(c.conns[:calmConns], requests, p.calm/steps, calmPause); err != nil {
				return err
			}
			if i == 0 {
				fmt.Fprint(progress, ".")
			}
		}
		u, err := c.usage("?gc")
		results[i].held = u.Heap
		return err
	})
}
