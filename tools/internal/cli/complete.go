package cli

import (
	"context"
	"fmt"
	"strings"

	urfave "github.com/urfave/cli/v3"
)

// completer answers a completion script, whose arguments end with the word being
// typed, if that is a flag, and then a marker. Unlike the library's own answer,
// it offers flags with as many dashes as were typed, or the shell would drop them.
// When it offers nothing, the shell completes file names.
func completer(args []string) urfave.ShellCompleteFunc {
	return func(_ context.Context, cmd *Command) {
		var word string
		if len(args) > 1 {
			word = args[len(args)-2]
		}
		if !strings.HasPrefix(word, "-") {
			for _, c := range cmd.VisibleCommands() {
				fmt.Fprintf(cmd.Root().Writer, "%s:%s\n", c.Name, c.Usage)
			}
			return
		}
		dashes := "-"
		if strings.HasPrefix(word, "--") {
			dashes = "--"
		}
		var offers strings.Builder
		for _, f := range cmd.VisibleFlags() {
			switch name := dashes + f.Names()[0]; {
			case name == word:
				return // the word being typed may be the one after it
			case strings.HasPrefix(name, word):
				offers.WriteString(name)
				if doc, ok := f.(urfave.DocGenerationFlag); ok {
					offers.WriteString(":" + strings.ReplaceAll(doc.GetUsage(), "`", ""))
				}
				offers.WriteString("\n")
			}
		}
		fmt.Fprint(cmd.Root().Writer, offers.String())
	}
}
