//go:build unix

package load

import (
	"errors"
	"io"
	"net"
	"syscall"
)

// poller reads without waiting. It keeps its state in fields, so that a read allocates nothing.
type poller struct {
	raw     syscall.RawConn
	attempt func(fd uintptr) bool
	buf     []byte
	n       int
	err     error
}

func (p *poller) read(conn *net.TCPConn, buf []byte) (n int, err error) {
	if p.raw == nil {
		if p.raw, err = conn.SyscallConn(); err != nil {
			return 0, err
		}
		p.attempt = func(fd uintptr) bool {
			p.n, p.err = syscall.Read(int(fd), p.buf)
			return true
		}
	}
	p.buf = buf
	switch err = p.raw.Read(p.attempt); {
	case err != nil:
		return 0, err
	case errors.Is(p.err, syscall.EAGAIN), errors.Is(p.err, syscall.EINTR):
		return 0, errNothingYet
	case p.err != nil:
		return 0, p.err
	case p.n == 0:
		return 0, io.EOF
	}
	return p.n, nil
}
