package poolstats

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestMasking(t *testing.T) {
	for text, want := range map[string]string{
		`dial redis://app:PW@cache:6379/0: refused`:    `dial redis://app:xxxxx@cache:6379/0: refused`,
		`redis://:PW@a and amqp://me@corp:P@W@b`:       `redis://:xxxxx@a and amqp://me@corp:xxxxx@b`,
		`open app:P/W@tcp(db:3306)/shop: bad`:          `open app:xxxxx@tcp(db:3306)/shop: bad`,
		`host=db password=PW user=app`:                 `host=db password=xxxxx user=app`,
		`host=db password = 'P W\'x' user=app`:         `host=db password = xxxxx user=app`,
		`Server=db;Pwd=P W; refused`:                   `Server=db;Pwd=xxxxx refused`,
		`AWS_SECRET_KEY=PW is wrong`:                   `AWS_SECRET_KEY=xxxxx is wrong`,
		`bad config {"user":"app","password": "P\"W"}`: `bad config {"user":"app","password": xxxxx}`,
		`bad config {User:app Password:PW Port:1}`:     `bad config {User:app Password:xxxxx Port:1}`,
		`Get "https://h:8/p?to=a@b&code=PW": closed`:   `Get "https://h:xxxxx&code=xxxxx": closed`,
		`Get "https://h/p?code=PW&hmac=PW": closed`:    `Get "https://h/p?code=xxxxx&hmac=xxxxx": closed`,

		// These have no secret.
		`dial tcp [::1]:6379: connect: connection refused`:       "",
		`Get "https://token-service:443/keys": EOF`:              "",
		`dial ssh://git@host:22: wrong password: try again`:      "",
		`FATAL: password authentication failed for user "a@b.c"`: "",
	} {
		if want == "" {
			want = text
		}
		if got := masked(errors.New(text)); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestNoPartOfAPasswordIsQuoted(t *testing.T) {
	for c := rune(1); c < 0x100; c++ {
		address := fmt.Sprintf("redis://app:QQ%cZZ@cache:6379/0", c)
		for _, problem := range []string{"", "/%"} {
			_, err := url.Parse(address + problem)
			if err == nil {
				err = fmt.Errorf("cannot reach %q", address)
			}
			if got := masked(fmt.Errorf("open: %w", err)); strings.ContainsAny(got, "QZ") || !strings.Contains(got, "redis://app:") {
				t.Errorf("%v is shown as %s", err, got)
			}
		}
	}
}

func TestLongErrorIsCutBetweenWords(t *testing.T) {
	got := masked(errors.New("dial redis://app:" + strings.Repeat("Q", 1<<20) + "@cache"))
	if got != "dial …" {
		t.Errorf("got %.80q", got)
	}
}
