package auth

import (
	"net"
	"os"
	"testing"
)

func TestTheKernelNamesTheOwnerOfALoopbackSocket(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			listener, err := net.Listen("tcp", address)
			if err != nil {
				t.Skip(err)
			}
			defer listener.Close()
			conn, err := net.Dial("tcp", listener.Addr().String())
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			if user, known := socketOwner(endOf(conn.LocalAddr()), endOf(conn.RemoteAddr())); !known || user != os.Geteuid() {
				t.Errorf("got user %d, known: %t", user, known)
			}
		})
	}
}
