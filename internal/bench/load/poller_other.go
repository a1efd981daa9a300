//go:build !unix

package load

import (
	"net"
	"time"
)

// poller reads with the shortest wait that still lets the read be tried.
type poller struct{}

func (poller) read(conn *net.TCPConn, buf []byte) (int, error) {
	if err := conn.SetReadDeadline(time.Now().Add(100 * time.Microsecond)); err != nil {
		return 0, err
	}
	return conn.Read(buf)
}
