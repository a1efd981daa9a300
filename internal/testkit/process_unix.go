//go:build unix

package testkit

import (
	"os"
	"syscall"
)

func terminate(process *os.Process) { _ = process.Signal(syscall.SIGTERM) }

func freeze(process *os.Process, frozen bool) error {
	if frozen {
		return process.Signal(syscall.SIGSTOP)
	}
	return process.Signal(syscall.SIGCONT)
}
