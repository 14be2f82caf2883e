package docscheck

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const root = "../.."

// A page is what the tests need of a Markdown file.
type page struct {
	path    string
	links   []string
	anchors map[string]bool
	blocks  []block
}

// A block is Go code, and the place of its first line.
type block struct {
	file string
	line int
	code string
}

func manual(t *testing.T) (pages []page) {
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		if len(paths) == 0 {
			t.Fatalf("no page matches %s", pattern)
		}
		for _, path := range paths {
			pages = append(pages, readPage(t, path))
		}
	}
	return pages
}

func readPage(t *testing.T, path string) page {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return parsePage(path, source)
}

func parsePage(path string, source []byte) page {
	p := page{path: path, anchors: map[string]bool{}}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	walk(document, func(node ast.Node) {
		switch n := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.Heading:
			first := anchorOf(n, source)
			anchor := first
			for i := 1; p.anchors[anchor]; i++ {
				anchor = fmt.Sprint(first, "-", i)
			}
			p.anchors[anchor] = true
		case *ast.FencedCodeBlock:
			if lines := n.Lines(); strings.EqualFold(string(n.Language(source)), "go") && lines.Len() > 0 {
				line := 1 + bytes.Count(source[:lines.At(0).Start], []byte("\n"))
				p.blocks = append(p.blocks, block{filepath.Base(path), line, string(lines.Value(source))})
			}
		}
	})
	return p
}

func walk(from ast.Node, visit func(ast.Node)) {
	visit(from)
	for child := from.FirstChild(); child != nil; child = child.NextSibling() {
		walk(child, visit)
	}
}

// anchorOf returns the anchor that GitHub gives a heading.
func anchorOf(heading *ast.Heading, source []byte) string {
	var title []byte
	walk(heading, func(node ast.Node) {
		if t, ok := node.(*ast.Text); ok {
			title = append(title, t.Value(source)...)
		}
	})
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, string(title))
}
