// Package docscheck tests the project's Markdown pages: that their relative links
// lead somewhere, and that their Go code blocks are free of type errors.
//
// A block is a whole program, or declarations followed by statements, either of
// which may be missing. Such a fragment needs no imports, and may leave variables
// unused. It sees ctx and err, the declarations in testdata/PAGE.go, and those of
// the page's earlier blocks, and may redeclare any of them.
//
// The go command does not notice that a page has changed, so test with -count=1.
package docscheck
