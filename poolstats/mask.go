package poolstats

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// maxErrorText is how many bytes of an error are shown.
const maxErrorText = 4 << 10

// masked returns the text of err without the passwords that errors from opening a
// connection are known to quote. It works on text, since a malformed address is the
// likeliest to be quoted, and where that is ambiguous it hides too much.
func masked(err error) string {
	text := fmt.Sprint(err)       // survives an Error method that panics
	if len(text) > maxErrorText { // cut between words, as half an address may not look like one
		text = text[:strings.LastIndexAny(text[:maxErrorText], " \n")+1] + "…"
	}
	secret := make([]bool, len(text))
	for _, pattern := range secretPatterns() {
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			for i := match[2]; i < match[3]; i++ {
				secret[i] = true
			}
		}
	}
	var shown strings.Builder
	for i := range len(text) {
		switch {
		case !secret[i]:
			shown.WriteByte(text[i])
		case i == 0 || !secret[i-1]:
			shown.WriteString("xxxxx") // as in url.URL.Redacted
		}
	}
	return shown.String()
}

// The one group of each pattern matches a secret.
var secretPatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	const (
		quoted   = `(?:[^"\\]|\\.)*`   // the inside of a Go string
		word     = `(?:[^\s"\\]|\\.)+` // the same, up to a space
		scheme   = `[\w+.:-]+://`
		password = `(?i:pass(?:word|wd|phrase)?|pwd|secret)`
		// In quotes or braces; or with spaces, if a semicolon ends it; or one word.
		value = `(?:'(?:[^'\\]|\\.)*'|"` + quoted + `"|\{[^}]*\}+|[^\s;=:"]+(?: [^\s;=:"]+)+;|` + word + `)`
	)
	for _, p := range []struct{ before, secret, after string }{
		// user:password@host, where a password may have any character but a space; in quotes, that too.
		{`"` + scheme + `[^\s:/"]*:`, quoted, `@`},
		{`://[^\s:/]*:`, `\S*`, `@`},
		{`(?:^|[\s"'=(])[^\s:/"]*:`, `/?[^\s/]\S*`, `@`},
		// Package url cuts a password short at a #, and quotes the part that it refuses.
		{`parse "` + scheme + `[^\s:/"@]*:`, `(?:[^"\\@]|\\.)*`, `": `},
		{`invalid (?:port|URL escape) "`, quoted, `"`},
		// The names in a query do not tell which values are secret.
		{`[?&][^\s=&"]+=`, `[^\s&"]+`, ``},
		// Connection strings, JSON and printed structs.
		{`(?:` + password + `|(?i:token|key))(?:\s*=\s*|\\?": ?)`, value, ``},
		{password + `:`, value, ``},
	} {
		patterns = append(patterns, regexp.MustCompile(p.before+`(`+p.secret+`)`+p.after))
	}
	return patterns
})
