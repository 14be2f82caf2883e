//go:build !unix || aix

package main

func resourceSocket(r *report) { r.note("skipped", "needs Unix") }
