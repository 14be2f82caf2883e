package report

import (
	"github.com/repool/repool/tools/internal/bench/result"
	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/saved"
)

func init() { register(kind{command: "bench", formats: result.Formats, show: showBench}) }

func showBench(cmd *cli.Command, files []*saved.File) error {
	r, err := result.Load(files[0])
	if err != nil {
		return err
	}
	switch {
	case len(files) == 2 && cmd.IsSet("compare"):
		return cli.Usagef("-compare takes one file; two files are compared with each other")
	case len(files) == 2:
		second, err := result.Load(files[1])
		if err != nil {
			return err
		}
		if r, err = result.SideBySide(r, second, files[0].Name, files[1].Name); err != nil {
			return err
		}
	case cmd.IsSet("compare"):
		words, err := result.ParseVariants(cmd.String("compare"))
		if err != nil {
			return cli.Usagef("%w", err)
		}
		if r, err = r.CompareVariants(words); err != nil {
			return err
		}
	}
	return r.Show(cmd.Writer, cmd.ErrWriter, cli.Format(cmd))
}
