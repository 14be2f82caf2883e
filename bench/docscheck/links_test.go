package docscheck

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// brokenLinks returns the relative links of p that lead nowhere.
func brokenLinks(t *testing.T, p page) []string {
	return slices.DeleteFunc(slices.Clone(p.links), func(link string) bool {
		u, err := url.Parse(link)
		switch {
		case err != nil:
			return false
		case u.IsAbs():
			return true
		case u.Path == "":
			return p.anchors[u.Fragment]
		}
		target := filepath.Join(filepath.Dir(p.path), u.Path)
		if _, err := os.Stat(target); err != nil {
			return false
		}
		return u.Fragment == "" || filepath.Ext(target) != ".md" || readPage(t, target).anchors[u.Fragment]
	})
}

func TestLinks(t *testing.T) {
	for _, p := range manual(t) {
		t.Run(filepath.Base(p.path), func(t *testing.T) {
			for _, link := range brokenLinks(t, p) {
				t.Errorf("the link to %s leads nowhere", link)
			}
		})
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	p := parsePage(filepath.Join(root, "docs/page.md"), []byte("# A `b.C()`, d\r\n# Twice\n# Twice\n"+
		"[1](#a-bc-d) [2](#twice-1) [3](../README.md#repool) [4](https://example.com/none) `[5](none)`\n\n"+
		"| a |\n|---|\n| [6](#twice-2) [7](none.md) [8][ref] |\n\n[ref]: ../README.md#none\n"))
	if got, want := brokenLinks(t, p), []string{"#twice-2", "none.md", "../README.md#none"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
