package golist

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// OverlayFlags writes the files to a new folder in scratch, and returns the flag
// that has the go command use them.
func OverlayFlags(scratch string, sets ...map[string][]byte) ([]string, error) {
	dir, err := os.MkdirTemp(scratch, "overlay")
	if err != nil {
		return nil, err
	}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for _, files := range sets {
		for path, content := range files {
			overlay.Replace[path] = filepath.Join(dir, fmt.Sprint(len(overlay.Replace), filepath.Ext(path)))
			if err := os.WriteFile(overlay.Replace[path], content, 0o666); err != nil {
				return nil, err
			}
		}
	}
	if len(overlay.Replace) == 0 {
		return nil, nil
	}
	text, _ := json.Marshal(overlay) // strings always encode
	path := filepath.Join(dir, "overlay.json")
	return []string{"-overlay=" + path}, os.WriteFile(path, text, 0o666)
}
