// Package golden keeps the files in schemas/vectors, which hold other languages equal to Go.
// Running a package's tests with -update rewrites its files.
package golden

import (
	"bytes"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/hiroba/hiroba/schemas"
)

var update = flag.Bool("update", false, "rewrite the golden vectors")

// Check fails the test unless the file holds the cases, as a JSON array with one on each line.
func Check[Case any](t *testing.T, file string, cases []Case) {
	t.Helper()
	lines := make([]string, len(cases))
	for i, c := range cases {
		lines[i] = string(schemas.JSON.Marshal(c))
	}
	text := []byte("[\n" + strings.Join(lines, ",\n") + "\n]\n")
	if *update {
		if err := os.WriteFile(file, text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	kept, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(bytes.ReplaceAll(kept, []byte("\r"), nil), text) {
		t.Errorf("%s no longer holds; if the change is meant, run with -update and see that client/js still passes", file)
	}
}
