package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
)

// newOrder returns the JSON of a made-up order. Optional fields come and go, so
// that data left over from an earlier request would change the answer.
func newOrder(rng *rand.Rand, items int) []byte {
	o := order{ID: fmt.Sprintf("%016x", rng.Uint64()), Customer: fmt.Sprintf("customer-%d", rng.IntN(1e6))}
	if rng.IntN(3) == 0 {
		o.Coupon = "WELCOME"
	}
	for range items {
		o.Items = append(o.Items, item{Product: rng.IntN(len(catalog)), Count: 1 + rng.IntN(20), Gift: rng.IntN(4) == 0})
	}
	data, err := json.Marshal(o)
	if err != nil {
		panic(err) // an order has nothing that JSON cannot hold
	}
	return data
}

// newOrders returns n orders of least to most items each.
func newOrders(n, least, most int) [][]byte {
	rng := rand.New(rand.NewPCG(uint64(least), uint64(most)))
	orders := make([][]byte, n)
	for i := range orders {
		orders[i] = newOrder(rng, least+rng.IntN(most-least+1))
	}
	return orders
}

// newRules returns n made-up rules of least to most conditions each.
func newRules(n, least, most int) [][]byte {
	rng := rand.New(rand.NewPCG(uint64(least), uint64(most)))
	anyFact := func() string { return factNames[rng.IntN(len(factNames))] }
	rules := make([][]byte, n)
	for i := range rules {
		rule := []byte("0")
		for range least + rng.IntN(most-least+1) {
			switch rng.IntN(3) { // the rule counts the conditions that hold
			case 0:
				rule = fmt.Appendf(rule, " + (%s > %d && %s < %d)", anyFact(), rng.IntN(20), anyFact(), rng.IntN(50))
			case 1:
				rule = fmt.Appendf(rule, " + oneof(%s, %d, %d, %d)", anyFact(), rng.IntN(10), rng.IntN(10), rng.IntN(10))
			default:
				rule = fmt.Appendf(rule, " + (max(%s, %s * %d) > %d)", anyFact(), anyFact(), 1+rng.IntN(5), rng.IntN(100))
			}
		}
		rules[i] = rule
	}
	return rules
}
