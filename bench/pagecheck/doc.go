// Package pagecheck tests the page of poolstats.Handler in a real browser.
//
// The tests need Chromium or Chrome on PATH. If the variable REPOOL_SCREENSHOTS
// names a directory, they save pictures of the page there.
package pagecheck
