package checkout

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// Relocate edits the copy's go.mod and go.work files so that the directories they
// name are found from the new place: those in the repository in the copy, the
// rest where they are. It takes the value of go env GOWORK in the working tree,
// and returns the one with which to build the copy.
func (c *Checkout) Relocate(gowork string) (string, error) {
	for _, path := range c.modules {
		if err := c.relocateModule(path); err != nil {
			return "", err
		}
	}
	if gowork == "off" {
		return gowork, nil
	}
	if os.Getenv("GOWORK") == "" {
		for dir := c.Dir; len(dir) >= len(c.Root); dir = filepath.Dir(dir) {
			if own := filepath.Join(dir, "go.work"); exists(own) {
				return own, c.relocateWork(own, own, filepath.Join(c.Origin, dir[len(c.Root):]))
			}
		}
	}
	if gowork == "" {
		return "off", nil
	}
	if own := c.Move(gowork); own != gowork && exists(own) {
		return own, c.relocateWork(own, own, filepath.Dir(gowork))
	}
	// The workspace is the user's own: ignored by Git, or outside the repository.
	private := filepath.Join(c.scratch, "go.work")
	if sums, err := os.ReadFile(gowork + ".sum"); err == nil {
		if err := os.WriteFile(private+".sum", sums, 0o666); err != nil {
			return "", err
		}
	}
	return private, c.relocateWork(gowork, private, filepath.Dir(gowork))
}

func (c *Checkout) relocateModule(path string) error {
	file := filepath.Join(c.Root, path)
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	mod, err := modfile.Parse(file, data, nil)
	if err != nil || exists(filepath.Join(filepath.Dir(file), "vendor", "modules.txt")) {
		return nil // the go command reports a bad file if it needs it, and vendoring needs no directory
	}
	m := mover{Checkout: c, from: filepath.Join(c.Origin, filepath.Dir(path)), to: filepath.Dir(file)}
	if m.replacements(mod.Replace); !m.changed {
		return nil
	}
	return os.WriteFile(file, modfile.Format(mod.Syntax), 0o666)
}

// relocateWork reads a go.work file whose paths start from the directory from in
// the working tree, and writes it to target.
func (c *Checkout) relocateWork(source, target, from string) error {
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	work, err := modfile.ParseWork(source, data, nil)
	if err != nil {
		return err
	}
	m := mover{Checkout: c, from: from, to: filepath.Dir(target)}
	m.replacements(work.Replace)
	for _, use := range work.Use {
		if exists(filepath.Join(c.moveFrom(from, use.Path), "go.mod")) {
			m.lastToken(use.Syntax, use.Path)
		} else if err := work.DropUse(use.Path); err != nil { // newer than the commit
			return err
		}
	}
	work.Cleanup()
	// Target may be a link to a file of the user's, which must not be written through.
	if err := os.Remove(target); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.WriteFile(target, modfile.Format(work.Syntax), 0o666)
}

// A mover rewrites the directories in a file that has moved.
type mover struct {
	*Checkout
	from, to string
	changed  bool
}

func (m *mover) replacements(list []*modfile.Replace) {
	for _, r := range list {
		if r.New.Version == "" {
			m.lastToken(r.Syntax, r.New.Path)
		}
	}
}

// lastToken rewrites the directory that ends a line, unless it is still right.
func (m *mover) lastToken(line *modfile.Line, dir string) {
	if moved := m.moveFrom(m.from, dir); moved != filepath.Join(m.to, dir) {
		line.Token[len(line.Token)-1] = modfile.AutoQuote(moved)
		m.changed = true
	}
}
