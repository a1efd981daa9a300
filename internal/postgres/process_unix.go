//go:build unix

package postgres

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// tryLock returns nil if another holds the lock. Closing the file, and every copy of it, unlocks.
func tryLock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		return file, nil
	}
	_ = file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, nil
	}
	return nil, err
}

// account is who the server runs as. Postgres refuses to run as root, so root lends it another user.
type account struct {
	home string
	// lent is nil unless we are root.
	lent *syscall.Credential
}

func prepareHome(home string) (*account, error) {
	if err := os.MkdirAll(home, 0o700); err != nil || os.Geteuid() != 0 {
		return &account{home: home}, err
	}
	var stat syscall.Stat_t
	if err := syscall.Stat(home, &stat); err != nil || stat.Uid != 0 {
		return &account{home: home, lent: &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}}, err
	}
	a := &account{home: home, lent: unprivileged()}
	return a, filepath.WalkDir(home, func(path string, _ os.DirEntry, err error) error {
		return errors.Join(err, a.own(path))
	})
}

func unprivileged() *syscall.Credential {
	const nobody = 65534
	found, err := user.Lookup("postgres")
	if err != nil {
		return &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	uid, _ := strconv.Atoi(found.Uid) // Both are decimal on Unix.
	gid, _ := strconv.Atoi(found.Gid)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func (a *account) own(path string) error {
	if a.lent == nil {
		return nil
	}
	return os.Lchown(path, int(a.lent.Uid), int(a.lent.Gid))
}

// reach names a file in the home folder as the server sees it. A lent user may be unable to walk
// there, as through root's home, so on Linux it starts from the open folder that it inherits.
func (a *account) reach(name string) string {
	if a.lent != nil && runtime.GOOS == "linux" {
		return "/proc/self/fd/3/" + name
	}
	return filepath.Join(a.home, name)
}

// tetherScript waits for the end of its input, which comes when we close it or die, and then asks
// its process group for a fast shutdown. Unlike Linux's parent-death signal, that works on every Unix.
const tetherScript = `trap '' INT TERM HUP; read -r _; kill -INT 0`

// startTethered starts cmd so that it ends when we do. It has a process group of its own, so that
// Ctrl-C leaves it running while the worlds are saved.
func (c *cluster) startTethered(cmd *exec.Cmd) (interrupt func(), err error) {
	home, err := os.Open(c.account.home)
	if err != nil {
		return nil, err
	}
	defer home.Close()
	tether := exec.Command("/bin/sh", "-c", tetherScript)
	tether.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	tether.Env = []string{}
	line, err := tether.StdinPipe()
	if err == nil {
		err = tether.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("can't start the shell that stops it with us: %w", err)
	}
	interrupt = func() {
		_ = line.Close()
		_ = tether.Wait() // Its own signal may have ended it.
	}
	cmd.Dir = "/"
	cmd.ExtraFiles = []*os.File{home, c.lock}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: tether.Process.Pid, Credential: c.account.lent}
	if err := cmd.Start(); err != nil {
		interrupt()
		return nil, err
	}
	return interrupt, nil
}
