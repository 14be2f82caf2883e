package service

import (
	"net/url"
	"regexp"
	"strings"
)

const hidden = "xxxxx" // as in url.URL.Redacted

var secretName = regexp.MustCompile(`(?i)key|token|secret|pass|pwd|auth|sig|credential|session|jwt`)

// Redact returns a URL that is fit to print and to save. It hides the user and
// the password, either of which may be a token, and the value of each query
// parameter that is named like a secret.
func Redact(u *url.URL) string {
	safe := *u
	if safe.User != nil {
		safe.User = url.User(hidden)
	}
	parameters := strings.Split(safe.RawQuery, "&")
	for i, p := range parameters {
		if name, _, ok := strings.Cut(p, "="); ok && secretName.MatchString(name) {
			parameters[i] = name + "=" + hidden
		}
	}
	safe.RawQuery = strings.Join(parameters, "&")
	safe.Fragment, safe.RawFragment = "", "" // it is never sent
	return safe.String()
}
