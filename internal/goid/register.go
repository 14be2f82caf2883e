//go:build (amd64 || arm64) && gc && !purego

package goid

func current() ID
