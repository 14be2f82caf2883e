package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// What the three variants share: the service's data and its work.

const (
	gzipLevel = gzip.BestSpeed
	maxBody   = 8 << 20
	maxCount  = 1_000_000 // of one item
)

// An order is the body of a request.
type order struct {
	ID       string `json:"id"`
	Customer string `json:"customer"`
	Coupon   string `json:"coupon,omitempty"`
	Items    []item `json:"items"`
}

type item struct {
	Product int  `json:"product"` // an index into catalog
	Count   int  `json:"count"`
	Gift    bool `json:"gift,omitempty"`
}

// A quote is the body of a response. It has a line for each product ordered.
type quote struct {
	Order    string `json:"order"`
	Customer string `json:"customer"`
	Lines    []line `json:"lines"`
	Discount int64  `json:"discountCents"`
	Total    int64  `json:"totalCents"`
}

type line struct {
	product
	Count int64 `json:"count"`
	Gifts int64 `json:"gifts"`
	Cents int64 `json:"cents"`
}

type product struct {
	SKU       string `json:"sku"`
	Name      string `json:"name"`
	UnitCents int64  `json:"unitCents"`
}

var catalog = func() (products []product) {
	for _, material := range []string{"Oak", "Steel", "Copper", "Walnut", "Ceramic", "Bamboo"} {
		for _, thing := range []string{"desk lamp", "bookend", "serving tray", "wall hook", "planter", "stool", "clock", "coaster set"} {
			n := len(products)
			products = append(products, product{
				SKU: fmt.Sprintf("%c%c-%05d", material[0], thing[0]-'a'+'A', n*7919%100000), Name: material + " " + thing,
				UnitCents: int64(499 + n*n*37%9000),
			})
		}
	}
	return products
}()

// A requestContext is everything that one request works on.
type requestContext struct {
	order order
	quote quote
}

// reset forgets the request and keeps the storage. Items are cleared up to their
// capacity, because encoding/json decodes into whatever it finds there.
func (c *requestContext) reset() {
	items, lines := c.order.Items, c.quote.Lines
	clear(items[:cap(items)])
	clear(lines)
	*c = requestContext{order{Items: items[:0]}, quote{Lines: lines[:0]}}
}

// price decodes an order and fills in its quote.
func (c *requestContext) price(body []byte) error {
	if err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &c.order); err != nil {
		return fmt.Errorf("the body is not a JSON order: %w", err)
	}
	if len(c.order.Items) == 0 {
		return errors.New("the order has no items")
	}
	q := &c.quote
	q.Order, q.Customer = c.order.ID, c.order.Customer
	for i, it := range c.order.Items {
		if it.Product < 0 || it.Product >= len(catalog) || it.Count < 1 || it.Count > maxCount {
			return fmt.Errorf("item %d: product must be 0 to %d, and count 1 to %d", i, len(catalog)-1, maxCount)
		}
		p := catalog[it.Product]
		at := slices.IndexFunc(q.Lines, func(l line) bool { return l.SKU == p.SKU })
		if at < 0 {
			at, q.Lines = len(q.Lines), append(q.Lines, line{product: p})
		}
		l, count := &q.Lines[at], int64(it.Count)
		l.Count += count
		l.Cents += count * p.UnitCents
		if it.Gift {
			l.Gifts += count
		}
		q.Total += count * p.UnitCents
	}
	if c.order.Coupon != "" {
		q.Discount = q.Total / 10
		q.Total -= q.Discount
	}
	return nil
}

// refuse answers a request that could not be read or priced.
func refuse(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	if tooLarge := new(http.MaxBytesError); errors.As(err, &tooLarge) {
		status, err = http.StatusRequestEntityTooLarge, fmt.Errorf("the body is over %d bytes", tooLarge.Limit)
	}
	http.Error(w, err.Error(), status)
}

func setHeaders(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Encoding", "gzip")
}
