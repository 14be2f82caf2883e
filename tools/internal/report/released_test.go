package report

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// Each NAME.json was saved by the first release, and NAME.txt is how that showed it.
func TestResultsOfTheFirstRelease(t *testing.T) {
	files, _ := filepath.Glob("testdata/released/*.json")
	if len(files) == 0 {
		t.Fatal("there are no files")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var was, is any
		if json.Unmarshal(data, &was) != nil || json.Unmarshal([]byte(shown(t, file, "-format", "json")), &is) != nil || !reflect.DeepEqual(was, is) {
			t.Errorf("%s does not come back whole as JSON", file)
		}
		text, err := os.ReadFile(strings.TrimSuffix(file, "json") + "txt")
		if err != nil {
			t.Fatal(err)
		}
		now := shown(t, file)
		for line := range strings.Lines(string(text)) {
			wantLines(t, now, strings.Join(strings.Fields(line), " "))
		}
		shown(t, file, "-format", "html")
		shown(t, file, file)
	}
}
