package human

import (
	"strings"
	"testing"
	"time"
)

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{Count(-123456), "-123,456"},
		{Count(1234567), "1,234,567"},
		{Number(15), "15"},
		{Number(1.0 / 600), "0.0017"},
		{Number(15.04), "15.0"},
		{Number(99.96), "100"},
		{Bytes(1023.4), "1,023 B"},
		{Bytes(1536), "1.50 KiB"},
		{Bytes(3 << 30), "3 GiB"},
		{Duration(1234 * time.Microsecond), "1.23 ms"},
		{Duration(999_900), "1.00 ms"},
		{Duration(2 * time.Hour), "7,200 s"},
		{Percent(0), "0%"},
		{Percent(1e-6), "<0.1%"},
		{Percent(0.043), "4.3%"},
		{Percent(0.996), "99.6%"},
		{Percent(0.99999), ">99.9%"},
		{Line("a\tb\x1b[2J\nc\u202e"), "a b\ufffd[2J\ufffdc\ufffd"},
		{Wrap("a\nb "+strings.Repeat("c", 76), "> "), "> a b\n> " + strings.Repeat("c", 76) + "\n"},
		{Columns([][]string{{"a", "1 µs"}, {"long", "100 ms"}}), "a        1 µs\nlong   100 ms\n"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
