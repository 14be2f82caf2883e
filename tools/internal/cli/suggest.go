package cli

import (
	"regexp"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"
)

// word matches the part of an argument that can be the name of a flag or a command.
var word = regexp.MustCompile(`^[\pL\d_-]*`)

// didYouMean returns the end of a message that offers the name nearest to what
// was typed, or "" if none is near.
func didYouMean(prefix, typed string, names []string) string {
	var candidates []*Command
	for _, name := range names {
		if strings.EqualFold(name, typed) {
			return "; did you mean " + prefix + name + "?"
		}
		// The library offers the nearest name however far it is.
		if alike(name, strings.ToLower(typed)) {
			candidates = append(candidates, &Command{Name: name})
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	nearest := urfave.SuggestCommand(candidates, strings.ToLower(typed)) // it may be "help", or none
	i := max(0, slices.IndexFunc(candidates, func(c *Command) bool { return c.Name == nearest }))
	return "; did you mean " + prefix + candidates[i].Name + "?"
}

// alike reports whether one word holds the other, or they share most letters.
func alike(a, b string) bool {
	shared, rest := 0, b
	for _, r := range a {
		if before, after, found := strings.Cut(rest, string(r)); found {
			shared, rest = shared+1, before+after
		}
	}
	return 3*shared >= 2*max(len(a), len(b)) || min(len(a), len(b)) >= 3 && (strings.Contains(a, b) || strings.Contains(b, a))
}
