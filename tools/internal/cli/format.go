package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The formats that every command has.
const (
	Text = "text"
	JSON = "json"
)

// JSONVersion is the value of the "version" field of every JSON result.
const JSONVersion = 1

// FormatFlag returns a -format flag that takes text (the default), json and
// the given lower-case names, in any letter case. Read it with [Format].
func FormatFlag(more ...string) Flag {
	formats := append([]string{Text, JSON}, more...)
	last := len(formats) - 1
	list := strings.Join(formats[:last], ", ") + " or " + formats[last]
	return &StringFlag{
		Name:  "format",
		Value: Text,
		Usage: "write results as `FORMAT`: " + list,
		Validator: func(s string) error {
			if !slices.Contains(formats, normalize(s)) {
				return fmt.Errorf("want %s", list)
			}
			return nil
		},
	}
}

// Format returns the value of the -format flag, in lower case.
func Format(cmd *Command) string { return normalize(cmd.String("format")) }

func normalize(s string) string { return strings.ToLower(strings.TrimSpace(s)) }

// WriteJSON writes a result as indented JSON and a newline. The result is a
// struct whose field "version" holds [JSONVersion].
func WriteJSON[T any](w io.Writer, result T) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(result)
}
