// Package gomod reads and edits a go.mod file's requirement of repool, for the
// commands that make a module import it.
package gomod

import (
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/repool/repool/tools/internal/vet/inventory"
)

// Required returns the requirement, or nil.
func Required(mod *modfile.File) *modfile.Require {
	if i := slices.IndexFunc(mod.Require, func(r *modfile.Require) bool { return r.Mod.Path == inventory.Module }); i >= 0 {
		return mod.Require[i]
	}
	return nil
}

// Query returns the argument with which go get adds repool, and upgrades nothing.
func Query(mod *modfile.File) string {
	if r := Required(mod); r != nil {
		return inventory.Module + "@" + r.Mod.Version
	}
	if slices.ContainsFunc(mod.Replace, func(r *modfile.Replace) bool { return r.Old == module.Version{Path: inventory.Module} }) {
		return inventory.Module + "@" + module.ZeroPseudoVersion("") // no proxy need be asked for the latest
	}
	return inventory.Module
}

// MakeDirect returns the file without the comment "indirect" on the requirement,
// or nil if it has none.
func MakeDirect(mod *modfile.File) []byte {
	need := Required(mod)
	if need == nil || !need.Indirect {
		return nil
	}
	var all []*modfile.Require
	for _, r := range mod.Require {
		all = append(all, &modfile.Require{Mod: r.Mod, Indirect: r.Indirect && r != need})
	}
	mod.SetRequireSeparateIndirect(all)
	mod.Cleanup()
	return modfile.Format(mod.Syntax)
}
