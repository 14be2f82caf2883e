// Package page builds one self-contained HTML page, light and dark, out of
// tables and SVG charts.
//
// Every string given to this package is shown as text. Only a value of type
// template.HTML is trusted, so make your own with html/template.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"
)

// A Page is a whole document. It loads nothing from anywhere.
//
// Style may use the theme's colours: var(--text), --muted, --back, --panel,
// --rule, --better, --worse, --same, --inconclusive, and --series0 to --series5.
type Page struct {
	Title    string
	Subtitle string
	Body     []template.HTML
	Style    template.CSS // added to the built-in style
	Script   template.JS  // the only script that may run; a constant, never data
}

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string

	templates = template.Must(template.New("").Parse(markup))
)

// Write writes the page.
func (p Page) Write(w io.Writer) error {
	policy := "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
	var script template.HTML
	if p.Script != "" {
		// A browser hashes the script after it has turned CRLF into LF.
		source := strings.ReplaceAll(string(p.Script), "\r\n", "\n")
		sum := sha256.Sum256([]byte(source))
		policy += "; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
		script = template.HTML("<script>" + source + "</script>")
	}
	p.Style = template.CSS(style) + p.Style
	return templates.ExecuteTemplate(w, "page", struct {
		Page
		Policy    string
		ScriptTag template.HTML
	}{p, policy, script})
}

// render runs one of the built-in templates, which fail only by a bug in them.
func render[T any](name string, data T) template.HTML {
	var b strings.Builder
	if err := templates.ExecuteTemplate(&b, name, data); err != nil {
		panic(err)
	}
	return template.HTML(b.String())
}

// Heading returns the heading of a section.
func Heading(text string) template.HTML { return render("heading", text) }

// Paragraph returns a paragraph.
func Paragraph(text string) template.HTML { return render("paragraph", text) }

// Code returns a block of source code.
func Code(text string) template.HTML { return render("code", text) }

// Warnings returns a box with a list of warnings, or nothing for none.
func Warnings(warnings []string) template.HTML { return render("warnings", warnings) }

// Grid sets parts side by side, as many to a row as fit.
func Grid(parts ...template.HTML) template.HTML { return render("grid", parts) }

// A Table has a row of headings and rows of cells.
type Table struct {
	Head []Cell
	Rows [][]Cell
}

// A Cell of a [Table] holds text, or else HTML such as that of [Interval].
type Cell struct {
	Text string
	// Class is "number" to align right, "name" for an identifier or a URL,
	// "muted", or a verdict to colour the text.
	Class string
	HTML  template.HTML
}

// HTML returns the table.
func (t Table) HTML() template.HTML { return render("table", t) }
