package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"strings"

	"github.com/repool/repool/tools/internal/advise"
	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/human"
	"github.com/repool/repool/tools/internal/page"
	"github.com/repool/repool/tools/internal/saved"
)

func init() { register(kind{command: "advise", formats: []string{"html"}, show: showAdvise}) }

var (
	//go:embed advise.html
	adviseMarkup string
	//go:embed advise.css
	adviseStyle template.CSS
	//go:embed advise.js
	adviseScript template.JS

	adviseTemplate = template.Must(template.New("").Parse(adviseMarkup))
)

func showAdvise(cmd *cli.Command, files []*saved.File) error {
	var results []*advise.Result
	for _, f := range files {
		r, err := saved.Decode[advise.Result](f)
		if err != nil {
			return err
		}
		if r.Verdict == "" {
			return fmt.Errorf("%s is not a valid result of repool advise: it has no verdict", f.Name)
		}
		results = append(results, r)
	}
	names := []string{""}
	if len(files) == 2 {
		pair := columnNames(files)
		names = pair[:]
	}
	switch format := cli.Format(cmd); {
	case format == "html":
		p, err := advisePage(names, results)
		if err != nil {
			return err
		}
		return p.Write(cmd.Writer)
	case format == cli.JSON && len(files) == 1:
		return cli.WriteJSON(cmd.Writer, results[0])
	case format == cli.JSON:
		return cli.WriteJSON(cmd.Writer, struct {
			saved.Header
			Results []*advise.Result `json:"results"`
		}{results[0].Header, results})
	case len(files) == 1:
		return advise.WriteText(cmd.Writer, results[0])
	}

	var text strings.Builder
	text.WriteString(human.Columns(append([][]string{{"", names[0], names[1]}}, advise.TotalsTable(results...)...)))
	for i, r := range results {
		fmt.Fprintf(&text, "\n== %s ==\n\n", human.Line(names[i]))
		if err := advise.WriteText(&text, r); err != nil {
			return err
		}
	}
	_, err := fmt.Fprint(cmd.Writer, text.String())
	return err
}

func advisePage(names []string, results []*advise.Result) (page.Page, error) {
	type view struct {
		*advise.Result
		Name  string
		Boxes []flameBox
		Depth int
	}
	views := make([]view, len(results))
	for i, r := range results {
		views[i] = view{Result: r, Name: names[i], Boxes: flameBoxes(r.Flame)}
		for _, box := range views[i].Boxes {
			views[i].Depth = max(views[i].Depth, box.Depth+1)
		}
	}
	data := struct {
		Views  []view
		Totals template.HTML
	}{Views: views}
	if rows := advise.TotalsTable(results...); len(rows) > 0 {
		data.Totals = figuresTable(append([]string{""}, names...), rows)
	}
	var body strings.Builder
	err := adviseTemplate.Execute(&body, data)
	return page.Page{
		Title: "repool advise", Body: []template.HTML{template.HTML(body.String())},
		Style: adviseStyle, Script: adviseScript,
	}, err
}

// A flameBox is a function in the flame graph. Left and Width are percentages.
type flameBox struct {
	Label, Title string
	Own          bool
	Left, Width  float64
	Depth        int
}

// flameBoxes lays out the tree, callers first. A box never leaves its caller's,
// whatever the file says.
func flameBoxes(root *advise.Flame) (boxes []flameBox) {
	if root == nil || root.Bytes <= 0 {
		return nil
	}
	var place func(f *advise.Flame, left, room float64, depth int) float64
	place = func(f *advise.Flame, left, room float64, depth int) float64 {
		if f == nil {
			return 0
		}
		width := min(100*float64(f.Bytes)/float64(root.Bytes), room)
		if width < 0.01 {
			return 0
		}
		boxes = append(boxes, flameBox{
			Label: f.Function[strings.LastIndexByte(f.Function, '/')+1:],
			Title: fmt.Sprintf("%s: %s, %s", f.Function, human.Bytes(float64(f.Bytes)), human.Percent(width/100)),
			Own:   f.Own, Left: left, Width: width, Depth: depth,
		})
		used := 0.0
		for _, call := range f.Calls {
			used += place(call, left+used, width-used, depth+1)
		}
		return width
	}
	place(root, 0, 100, 0)
	return boxes
}
