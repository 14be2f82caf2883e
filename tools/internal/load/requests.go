package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/repool/repool/tools/internal/input"
	"github.com/repool/repool/tools/internal/service"
)

const (
	maxRequestFile = 64 << 20
	maxRequests    = 200_000
	maxBodies      = 1 << 30 // of a request file, together
)

// An entry is one request as the user wrote it.
type entry struct {
	line     int      // in the request file; 0 without one
	method   string   // "" if none was given
	url      *url.URL // without a host if the file gave only a path
	header   http.Header
	bodyFile string
	body     []byte
}

// A requestFile reads vegeta's text format:
//
//	# a comment
//	POST http://localhost:8080/orders
//	Content-Type: application/json
//	@order.json
//
// A URL alone is a request too. Vegeta's own parser is not used, since it gives no
// line numbers, quotes secrets in its errors, and takes a request that follows a
// header or a comment for a header.
type requestFile struct {
	dir     string
	entries []*entry
	open    *entry // the request that headers and a body may still follow
	bodies  map[string][]byte
	total   int // of the bodies, in bytes
}

func readRequests(ctx context.Context, path string, stdin io.Reader) ([]*entry, error) {
	file, err := input.Read(ctx, path, stdin, maxRequestFile)
	if err != nil {
		return nil, err
	}
	text, err := file.Text()
	if err != nil {
		return nil, err
	}
	f := requestFile{dir: filepath.Dir(path), bodies: map[string][]byte{}}
	for number, line := range input.Lines(text) {
		if err := f.add(ctx, number, strings.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file.Name, number, err)
		}
	}
	if len(f.entries) == 0 {
		return nil, fmt.Errorf("%s holds no request", file.Name)
	}
	return f.entries, nil
}

var (
	// A scheme, a path, or a host and port that no header would be written like.
	urlStart    = regexp.MustCompile(`(?i)^(?:[a-z][a-z0-9+]*://|/|(?:[^\s:]*\.[^\s:]*|localhost|\[\S*\])?:\d+(?:$|[/?\s])|[^\s:]+:\d+/)`)
	methodStart = regexp.MustCompile(`^([A-Za-z][A-Za-z-]*)[\s\p{Zs}]+([^:\s].*|:\d.*)$`)
	afterURL    = regexp.MustCompile(`^(?:HTTP/[\d.]+)? ?(?:#.*)?$`)

	errNotARequest = errors.New(`want a request such as "GET http://localhost:8080/path"; "Name: value" and @FILE may follow it, with no blank line between`)
)

func (f *requestFile) add(ctx context.Context, number int, line string) error {
	request := methodStart.FindStringSubmatch(line)
	switch {
	case line == "":
		f.open = nil
	case strings.HasPrefix(line, "#"):
	case urlStart.MatchString(line):
		return f.addRequest(number, "", line)
	case request != nil && urlStart.MatchString(request[2]):
		return f.addRequest(number, strings.ToUpper(request[1]), request[2])
	case f.open != nil && strings.HasPrefix(line, "@"):
		return f.addBody(ctx, strings.TrimSpace(line[1:]))
	case f.open != nil && request == nil && strings.Contains(line, ":"):
		if f.open.header == nil {
			f.open.header = http.Header{}
		}
		return service.AddHeader(f.open.header, line)
	default:
		return errNotARequest
	}
	return nil
}

func (f *requestFile) addRequest(number int, method, rest string) (err error) {
	words := strings.Fields(rest)
	if !afterURL.MatchString(strings.Join(words[1:], " ")) {
		return errors.New("there is text after the URL; write a space in a URL as %20")
	}
	if len(f.entries) == maxRequests {
		return fmt.Errorf("the file has more than the limit of %d requests", maxRequests)
	}
	f.open = &entry{line: number, method: method}
	f.entries = append(f.entries, f.open)
	address, isPath := words[0], strings.HasPrefix(words[0], "/")
	if strings.HasPrefix(address, "//") {
		return errors.New("a comment starts with #, and a URL with http:// or https://")
	}
	if isPath {
		address = "http://host" + address
	}
	if f.open.url, err = service.ParseURL(address); err == nil && isPath {
		f.open.url.Host = ""
	}
	return err
}

// addBody looks for the file from the current folder, as vegeta does, and then
// from that of the request file.
func (f *requestFile) addBody(ctx context.Context, path string) error {
	if f.open.bodyFile != "" || path == "" || path == "-" {
		return errors.New("a request takes one body, as @FILE")
	}
	if _, read := f.bodies[path]; !read {
		found := path
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && !filepath.IsAbs(path) {
			found = filepath.Join(f.dir, path)
		}
		file, err := input.Read(ctx, found, nil, maxBody)
		if err != nil {
			return err
		}
		if f.total += len(file.Data); f.total > maxBodies {
			return fmt.Errorf("the bodies together are larger than the limit of %d MiB", maxBodies>>20)
		}
		f.bodies[path] = file.Data
	}
	f.open.bodyFile, f.open.body = path, f.bodies[path]
	return nil
}
