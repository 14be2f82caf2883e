package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/repool/repool/pooltest"
)

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		main()
	}
	os.Exit(m.Run())
}

func ask(t *testing.T, v variant, method, path, body string) (status int, answer string) {
	t.Helper()
	w := httptest.NewRecorder()
	routes(v).ServeHTTP(w, httptest.NewRequest(method, path, strings.NewReader(body)))
	if w.Header().Get("Content-Encoding") != "gzip" {
		return w.Code, w.Body.String()
	}
	zr, err := gzip.NewReader(w.Body)
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(zr)
	if err != nil {
		t.Fatal(err)
	}
	return w.Code, string(data)
}

func TestAnswers(t *testing.T) {
	pooltest.Verify(t)
	// In this order, what one request left behind would show in the next answer.
	for _, tc := range []struct {
		method, path, body string
		status             int
		want               string
	}{
		{"POST", "/", `{"id":"a","coupon":"x","items":[{"product":0,"count":2,"gift":true},{"product":0,"count":1}]}`,
			200, `"count":3,"gifts":2,"cents":1497}],"discountCents":149,"totalCents":1348}`},
		{"POST", "/", "\ufeff" + `{"items":[{"product":0,"count":2}]}` + "\r\n",
			200, `"count":2,"gifts":0,"cents":998}],"discountCents":0,"totalCents":998}`},
		{"POST", "/", `{"items":[{"product":0}]}`, 400, "item 0"},
		{"POST", "/", `{"id":"b"}`, 400, "no items"},
		{"POST", "/", `{"id":`, 400, "not a JSON order"},
		{"POST", "/", strings.Repeat(" ", maxBody+1), 413, "over"},
		{"POST", "/rules", "1000 + 2 * 3 - 4 - 1\r\n", 200, "1001\n"},
		{"POST", "/rules", "max(items, gifts * 8, 3) * 100 + min(4, 5) * 10 + oneof(country, 3, 7)", 200, "1641\n"},
		{"POST", "/rules", "500 + (total > 5 && items < 2 || (visits > 40)) + oneof(1)", 200, "501\n"},
		{"POST", "/rules", "max(1, 2", 400, "byte 8 of the rule: want )"},
		{"POST", "/rules", "1 + price", 400, "a fact"},
		{"POST", "/rules", "1 2", 400, "an operator"},
		{"POST", "/rules", "", 400, "a number"},
		{"POST", "/rules", strings.Repeat("(", 1000), 400, "less nesting"},
		{"POST", "/rules", strings.Repeat(" ", maxRule+1), 413, "over"},
		{"GET", "/", "", 200, `"totalCents"`},
		{"GET", "/debug/pprof/", "", 200, "goroutine"},
		{"GET", "/debug/pools?format=json", "", 200, `"contexts"`},
	} {
		for _, v := range variants {
			status, answer := ask(t, v, tc.method, tc.path, tc.body)
			if status != tc.status || !strings.Contains(answer, tc.want) {
				t.Errorf("%s: %s %s %.60q = %d %.300q, want %d with %q", v.name, tc.method, tc.path, tc.body, status, answer, tc.status, tc.want)
			}
		}
	}
}

func TestReset(t *testing.T) { pooltest.CheckReset(t, (*requestContext).reset) }

var shortPlan = plan{orders: 8, conns: 2, rounds: 2, turn: 10 * time.Millisecond, spikeConns: 2, spikeItems: 500, calm: 20 * time.Millisecond}

func TestCompare(t *testing.T) {
	var out bytes.Buffer
	if err := compare(t.Context(), shortPlan, &out, io.Discard); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"gzip level 1", "requests a second", "heap held after the spike", "fewer bytes", "With an arena"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the output lacks %q:\n%s", want, &out)
		}
	}
}

func TestDifferentAnswersAreFound(t *testing.T) {
	var children []*child
	for _, answer := range []string{"one", "other"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, answer)
		}))
		defer server.Close()
		c, err := dial(server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		children = append(children, &child{conns: []*conn{c}})
	}
	if _, err := sameAnswers(children, posts("/", newOrders(1, 1, 1))); err == nil || !strings.Contains(err.Error(), "other") {
		t.Errorf("got %v, want an error that shows the answers", err)
	}
}

func TestChildEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c, err := startChild(ctx, variants[0], 1)
	if err != nil {
		t.Fatal(err)
	}
	defer c.stop()
	cancel()
	if _, err := c.conns[0].replies.ReadByte(); err == nil { // returns once the process has gone
		t.Error("the server sent something unasked")
	}
}

func TestBadArguments(t *testing.T) {
	for args, want := range map[string]string{
		"-serve 127.0.0.1:0 -variant fast": `unknown variant "fast"`,
		"-variant plain":                   "needs -serve",
		"extra":                            "unexpected argument",
		"-serve nonsense":                  "missing port",
	} {
		var stderr bytes.Buffer
		if status := run(t.Context(), strings.Fields(args), io.Discard, &stderr); status != 2 || !strings.Contains(stderr.String(), want) {
			t.Errorf("demo %s: status %d, %q; want 2 and %q", args, status, &stderr, want)
		}
	}
}
