package deploy

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/hiroba/hiroba/internal/testkit"
)

// process is a program that runs until the test ends.
type process struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

func start(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{cmd: cmd, log: filepath.Join(t.TempDir(), "log"), exited: make(chan struct{})}
	log, err := os.Create(p.log)
	testkit.Must(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	testkit.Must(t, cmd.Start())
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // ProcessState says it all.
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // It may have exited.
		<-p.exited
		if output := p.output(t); t.Failed() {
			t.Logf("%s ended with:\n%s", cmd, output[max(0, len(output)-4000):])
		}
	})
	return p
}

func (p *process) output(t *testing.T) string {
	text, err := os.ReadFile(p.log)
	testkit.Must(t, err)
	return string(text)
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// patience is longer than the test kit's, because on a busy machine an API server is slow to start.
const patience = 3 * time.Minute

// await waits for a condition, and gives up at once if the process exits. It rests as long as each
// check took, so that a costly one leaves the CPU to the process.
func (p *process) await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for began := time.Now(); !holds(); began = time.Now() {
		if p.hasExited() {
			t.Fatalf("waiting for %s: %s", what, p.cmd.ProcessState)
		}
		if began.After(deadline) {
			t.Fatalf("waited %s for %s", patience, what)
		}
		time.Sleep(time.Since(began) + 20*time.Millisecond)
	}
}

// terminate sends SIGTERM, as a kubelet would, and requires a clean exit.
func (p *process) terminate(t *testing.T) {
	t.Helper()
	testkit.Must(t, p.cmd.Process.Signal(syscall.SIGTERM))
	testkit.Eventually(t, "the process to exit", p.hasExited)
	if !p.cmd.ProcessState.Success() {
		t.Errorf("after SIGTERM: %s", p.cmd.ProcessState)
	}
}

// reservePort returns a loopback port for a program that can't pick its own. A closed connection
// lingers on it, which keeps other tests from being given it and lets a listener have it.
func reservePort(t *testing.T) (port int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	testkit.Must(t, err)
	defer client.Close()
	server, err := listener.Accept()
	testkit.Must(t, err)
	testkit.Must(t, server.Close())
	return listener.Addr().(*net.TCPAddr).Port
}
