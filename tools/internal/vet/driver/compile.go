package driver

import (
	"context"
	"fmt"

	"golang.org/x/tools/go/packages"
)

// Compile runs the compiler itself on the packages.
func (cfg *Config) Compile(ctx context.Context) error {
	roots, err := cfg.load(ctx, packages.NeedName|packages.NeedImports|packages.NeedDeps|packages.NeedExportFile, cfg.expand(ctx))
	if err != nil {
		return err
	}
	for p := range packages.Postorder(roots) {
		if len(p.Errors) > 0 {
			return fmt.Errorf("the packages do not compile:\n%s", p.Errors[0].Msg)
		}
	}
	return nil
}
