// Package checkout finds the files of this repository for tests. It stands apart from testkit, which
// imports the whole server and so can't serve the tests of the server's parts.
package checkout

import (
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// Root returns the folder of the module.
var Root = sync.OnceValue(func() string {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		panic(err)
	}
	return filepath.Dir(strings.TrimSpace(string(goMod)))
})
