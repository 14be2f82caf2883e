package load

import (
	"fmt"
	"strings"

	"github.com/repool/repool/tools/internal/human"
)

func describe(sides []*side) string {
	parts := make([]string, len(sides))
	for i, s := range sides {
		t := s.rec.tally()
		parts[i] = fmt.Sprintf("%s%.0fs, %s requests, %s errors, p99 %s",
			s.run.prefix(), t.at.Seconds(), human.Count(t.sent), human.Count(t.errors), human.Duration(t.p99))
	}
	return strings.Join(parts, " | ")
}
