//go:build (amd64 || arm64) && gc && !purego && !repoolportable

package goid

func current() ID
