package testkit

import (
	"errors"
	"os"
)

func terminate(process *os.Process) { _ = process.Kill() }

func freeze(*os.Process, bool) error { return errors.ErrUnsupported }
