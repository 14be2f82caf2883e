package load

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/input"
	"github.com/repool/repool/tools/internal/service"
)

const (
	maxBody  = 64 << 20
	maxKinds = 500 // different requests with figures of their own
	maxHosts = 100
)

// Traffic is the requests that one side is sent, in turn. Nothing changes it once made.
type traffic struct {
	method, name string // for the report
	requests     []*request
	kinds        []RequestFigures // the names of the different requests; none without a request file
	origins      []*origin
}

// A request is ready to be copied and sent.
type request struct {
	*http.Request
	origin *origin
	kind   int // its place in traffic.kinds
}

// defaults are what the flags give to a request that has none of its own.
type defaults struct {
	method  string
	header  http.Header
	body    []byte
	hasBody bool
}

// readTraffic returns the traffic of each side.
func readTraffic(ctx context.Context, cmd *cli.Command, c *client) ([]*traffic, error) {
	n, file := cmd.NArg(), cmd.String("requests")
	if n > 2 || n == 0 && !cmd.IsSet("requests") {
		return nil, cli.Usagef("name one URL, or two to compare (got %d), or -requests; there is no default target", n)
	}
	bases := make([]*url.URL, max(n, 1))
	for i, arg := range cmd.Args().Slice() {
		var err error
		if bases[i], err = service.ParseURL(arg); err != nil {
			return nil, cli.Usagef("argument %d: %w", i+1, err)
		}
	}
	d, err := readDefaults(ctx, cmd)
	if err != nil {
		return nil, err
	}
	var entries []*entry
	if cmd.IsSet("requests") {
		if entries, err = readRequests(ctx, file, cmd.Root().Reader); err != nil {
			return nil, fmt.Errorf("-requests: %w", err)
		}
	}
	sides := make([]*traffic, len(bases))
	for i, base := range bases {
		if entries == nil {
			sides[i] = d.single(base, c)
		} else if sides[i], err = d.fromFile(file, entries, base, c); err != nil {
			return nil, fmt.Errorf("-requests: %w", err)
		}
	}
	return sides, nil
}

func readDefaults(ctx context.Context, cmd *cli.Command) (d defaults, err error) {
	readers := slices.Concat(cmd.StringSlice("H"), cmd.StringSlice("pprof-header"), cmd.StringSlice("d"), []string{"@" + cmd.String("requests")})
	if first := slices.Index(readers, "@-"); first >= 0 && slices.Contains(readers[first+1:], "@-") {
		return d, cli.Usagef("only one flag can read standard input")
	}
	if d.header, err = service.ReadHeader(ctx, cmd.StringSlice("H"), cmd.Root().Reader); err != nil {
		return d, cli.Usagef("-H: %w", err)
	}
	d.method, d.hasBody = strings.ToUpper(strings.TrimSpace(cmd.String("X"))), cmd.IsSet("d")
	if d.method != "" && !httpguts.ValidHeaderFieldName(d.method) { // both are tokens
		return d, cli.Usagef("the value of -X is not an HTTP method")
	}
	if d.body, err = readBody(ctx, cmd.StringSlice("d"), cmd.Root().Reader); err != nil {
		return d, fmt.Errorf("-d: %w", err)
	}
	return d, nil
}

// readBody joins the values of -d with "&", as curl does.
func readBody(ctx context.Context, values []string, stdin io.Reader) ([]byte, error) {
	parts, room := make([][]byte, len(values)), maxBody
	for i, value := range values {
		parts[i] = []byte(value)
		if path, isFile := strings.CutPrefix(value, "@"); isFile {
			f, err := input.Read(ctx, path, stdin, maxBody)
			if err != nil {
				return nil, err
			}
			parts[i] = f.Data
		}
		if room -= len(parts[i]); room < 0 {
			return nil, fmt.Errorf("the body is larger than the limit of %d MiB", maxBody>>20)
		}
	}
	return bytes.Join(parts, []byte("&")), nil
}

func (d defaults) single(u *url.URL, c *client) *traffic {
	t := &traffic{name: service.Redact(u)}
	t.method = t.add(d.request(&entry{}, u), c).Method
	return t
}

// fromFile returns the traffic of a request file. With a base, all of it goes there.
func (d defaults) fromFile(file string, entries []*entry, base *url.URL, c *client) (*traffic, error) {
	if file == "-" {
		file = "standard input"
	}
	t := &traffic{}
	kinds, host := map[string]int{}, ""
	for _, e := range entries {
		u := e.url
		host = cmp.Or(host, u.Host)
		var err error
		switch {
		case base == nil && u.Host == "":
			err = errors.New("a path needs a URL on the command line to send it to")
		case base != nil && u.Host != "" && !strings.EqualFold(u.Host, host):
			err = errors.New("this is a second host, so the requests cannot all go to the URL on the command line")
		case base != nil:
			u = below(base, u)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, e.line, err)
		}
		r := t.add(d.request(e, u), c)
		if len(t.origins) > maxHosts {
			return nil, fmt.Errorf("%s:%d: the file has more than the limit of %d hosts", file, e.line, maxHosts)
		}

		key := fmt.Sprint(r.Method, u, e.header, e.bodyFile)
		kind, known := kinds[key]
		switch {
		case known:
		case len(t.kinds) < maxKinds:
			kind, kinds[key] = len(t.kinds), len(t.kinds)
			t.kinds = append(t.kinds, RequestFigures{Line: e.line, Method: r.Method, URL: service.Redact(u)})
		default:
			kind, t.kinds = maxKinds, append(t.kinds[:maxKinds], RequestFigures{})
		}
		r.kind = kind
	}
	t.name = service.Redact(cmp.Or(base, &url.URL{Scheme: entries[0].url.Scheme, Host: entries[0].url.Host}))
	if len(t.origins) > 1 {
		t.name += fmt.Sprintf(" and %d more", len(t.origins)-1)
	}
	return t, nil
}

// below returns u's path and query below those of base.
func below(base, u *url.URL) *url.URL {
	joined := *base
	joined.User = cmp.Or(base.User, u.User)
	joined.Path = strings.TrimSuffix(base.Path, "/") + u.Path
	joined.RawPath = strings.TrimSuffix(base.EscapedPath(), "/") + u.EscapedPath()
	joined.RawQuery = strings.Trim(u.RawQuery+"&"+base.RawQuery, "&")
	return &joined
}

// request returns the request for an entry, with the defaults for what it lacks.
func (d defaults) request(e *entry, u *url.URL) *http.Request {
	// Clients ask for gzip, and it can be most of what an answer costs the server.
	header, body := http.Header{"Accept-Encoding": {"gzip"}}, e.body
	takesDefault := d.hasBody && e.bodyFile == "" && e.method != http.MethodGet && e.method != http.MethodHead
	if takesDefault { // as in curl
		body = d.body
		header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	maps.Copy(header, d.header)
	maps.Copy(header, e.header)
	method := http.MethodGet
	if takesDefault || e.bodyFile != "" {
		method = http.MethodPost
	}
	req := service.NewRequest(cmp.Or(e.method, d.method, method), u, header)
	if len(body) > 0 {
		req.ContentLength = int64(len(body))
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	}
	return req
}

func (t *traffic) add(req *http.Request, c *client) *request {
	want := place{req.URL.Scheme, service.HostPort(req.URL), req.Host}
	i := slices.IndexFunc(t.origins, func(o *origin) bool { return o.place == want })
	if i < 0 {
		i, t.origins = len(t.origins), append(t.origins, c.newOrigin(want))
	}
	r := &request{Request: req, origin: t.origins[i]}
	t.requests = append(t.requests, r)
	return r
}
