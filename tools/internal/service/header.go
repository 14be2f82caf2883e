package service

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/repool/repool/tools/internal/input"
)

const maxHeaderFile = 1 << 20

// ReadHeader reads the values of a flag such as -H. Each is "Name: value", or
// @FILE for a file with one on each line; @- is stdin. An error never quotes a
// header, which may hold a secret.
func ReadHeader(ctx context.Context, values []string, stdin io.Reader) (http.Header, error) {
	header := http.Header{}
	for i, value := range values {
		var err error
		if path, isFile := strings.CutPrefix(value, "@"); isFile {
			err = addFile(ctx, header, path, stdin)
		} else if err = AddHeader(header, value); err != nil {
			err = fmt.Errorf("header %d: %w", i+1, err)
		}
		if err != nil {
			return nil, err
		}
	}
	return header, nil
}

func addFile(ctx context.Context, header http.Header, path string, stdin io.Reader) error {
	f, err := input.Read(ctx, path, stdin, maxHeaderFile)
	if err != nil {
		return err
	}
	text, err := f.Text()
	if err != nil {
		return err
	}
	empty := true
	for number, line := range input.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		if err := AddHeader(header, line); err != nil {
			return fmt.Errorf("%s:%d: %w", f.Name, number, err)
		}
		empty = false
	}
	if empty {
		return fmt.Errorf("%s holds no header", f.Name)
	}
	return nil
}

// AddHeader adds a line of the form "Name: value" to header.
func AddHeader(header http.Header, line string) error {
	name, value, ok := strings.Cut(line, ":")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if !ok || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
		return errors.New(`want "Name: value" on one line`)
	}
	if strings.EqualFold(name, "Host") && !httpguts.ValidHostHeader(value) {
		return errors.New("the value of Host is not a host")
	}
	header.Add(name, value)
	return nil
}

// NewRequest returns a request without a body. As in curl, a header with no value
// is left out, Host names the host, and a user in u is sent as Authorization
// unless header has that.
func NewRequest(method string, u *url.URL, header http.Header) *http.Request {
	bare := *u
	bare.User = nil
	req := &http.Request{Method: method, URL: &bare, Host: header.Get("Host"), Header: http.Header{"User-Agent": {"repool"}}}
	if u.User != nil {
		password, _ := u.User.Password()
		req.Header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	for name, values := range header {
		req.Header[name] = values
		// Package http leaves out an empty User-Agent, and puts in its own for none.
		if name == "Host" || name != "User-Agent" && len(values) == 1 && values[0] == "" {
			delete(req.Header, name)
		}
	}
	req.Close = httpguts.HeaderValuesContainsToken(req.Header["Connection"], "close")
	return req
}

// ForHost returns a copy of config, which may be nil, for requests whose Host
// header is host: a server picks its certificate and its site by the TLS name.
func ForHost(config *tls.Config, host string) *tls.Config {
	if config = config.Clone(); config == nil {
		config = new(tls.Config)
	}
	config.ServerName = (&url.URL{Host: host}).Hostname()
	return config
}
