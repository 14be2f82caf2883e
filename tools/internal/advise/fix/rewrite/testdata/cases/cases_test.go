package cases

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestBehaviour(t *testing.T) {
	want := func(want string, got ...any) {
		t.Helper()
		if got := strings.TrimSpace(fmt.Sprintln(got...)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	broken := func(text string) io.Reader {
		return io.MultiReader(strings.NewReader(text), iotest.ErrReader(errors.New("broken")))
	}
	for range 3 { // with values that were used before
		page, _ := HTMLPage(io.Discard, 12)
		words, sum := parse("w")
		a, b, c := capacities(77)
		want("12 a 0 [w] 3 77 77 78", page, sized(3), distance(9), words, sum, a, b, c)
		want("Aé\ufffdBé\xff", converted("xé\xff"))
		want("0 120", header(strings.NewReader("")), header(strings.NewReader(strings.Repeat("x", 512))))

		var out bytes.Buffer
		want("<nil>", pack(&out, strings.NewReader("text")))
		text, err := unpack(bytes.NewReader(out.Bytes()[:out.Len()-4]))
		want("nametext unexpected EOF", text, err)
		out.Reset()
		want("broken 15", pack(&out, broken("text")), out.Len()) // the header alone
		out.Reset()
		want("broken 0", lines(&out, broken("part")), out.Len())
		want("<nil> 5", lines(&out, broken("line\n")), out.Len())
		want("<nil> true", others(&out, 1), others(&out, 99) != nil)

		first, _ := encoded("first")
		nothing, _ := encoded("")
		second, _ := encoded("2nd")
		want("\"first\"\n \"2nd\"\n true false", string(first), string(second), nothing == nil, neverNil("").body == nil)
		want("0a1b 0c", joined("a", "b"), joined("c"))
		all, err := fields(broken("a b"))
		_, tooLong := fields(strings.NewReader(strings.Repeat("x", 1<<16+1)))
		want("[a b] broken bufio.Scanner: token too long", all, err, tooLong)
		none, some, late, _ := lengths(nil)
		want("true false false", none == nil, some == nil, late == nil)
		none, some, late, _ = lengths([]string{"a", "bc"})
		want("[1 2] [1 2] [1 2] a b", none, some, late, squeeze("a \t b")+squeeze("# c"))
	}
}
